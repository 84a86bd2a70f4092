#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/chip/emulator/cube.h"

namespace tilebench::ascendc::detail {

// What a unitFlag parameter asks for on the running chip.
UnitFlag UnitFlagOf(const Site& site, int value);

// The bit that L0C has for each 512 bytes. An Mmad with a unit flag waits until its bits are clear,
// and a Fixpipe until they are set; with UnitFlag::kPass, each then flips them. A wait that only a
// later call could end is taken for a deadlock.
class UnitFlags {
 public:
  // `tile` has a row for each column of 16 accumulators, and is known to lie within L0C.
  void OnProduct(const Site& site, UnitFlag flag, int64_t offset, const Extent& tile);
  void OnDrain(const Site& site, UnitFlag flag, int64_t offset, const Extent& tile);
  void Clear() { bits_.clear(); }
  void CheckAtEnd() const;

 private:
  // The vendor does not say what becomes of the unused half of a ragged tile's last fractals.
  enum class Bit : uint8_t { kClear, kSet, kEither };

  // Returns whether a bit was `to` already, which the instruction would wait on.
  bool Turn(UnitFlag flag, int64_t offset, const Extent& tile, Bit to);

  std::vector<Bit> bits_;
  Site last_set_;
};

}  // namespace tilebench::ascendc::detail
