#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tilebench/base/buffer.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/tensor/dtype.h"

namespace tilebench {

enum class AtomicOp : uint8_t { kNone, kAdd, kMax, kMin };

struct AtomicMode {
  AtomicOp op = AtomicOp::kNone;
  DType dtype = DType::kFloat32;
};

// A program's atomic updates that have yet to land. Holding them back lets programs run in any
// order on the host and still add in one order.
class AtomicLog {
 public:
  AtomicLog() = default;
  AtomicLog(const AtomicLog&) = delete;
  AtomicLog& operator=(const AtomicLog&) = delete;
  ~AtomicLog() { Clear(); }

  // Returns room for the extent's packed rows.
  std::byte* Append(AtomicMode mode, bool saturates, int64_t offset, const Extent& extent);
  [[nodiscard]] int64_t bytes() const { return bytes_; }
  [[nodiscard]] bool MayOverlap(int64_t begin, int64_t end) const {
    return begin < end_ && begin_ < end;
  }

  // Applies and empties the logs: one after another, or with a seed, interleaved at random.
  static void Commit(std::span<AtomicLog* const> logs, std::byte* arena, uint64_t seed);

 private:
  struct Update {
    AtomicMode mode;
    bool saturates;
    int64_t offset;
    Extent extent;
    const std::byte* values;
  };

  static void Apply(const Update& update, std::byte* arena, int lane, int lanes);
  void Clear();

  std::vector<Update> updates_;
  std::vector<Buffer> chunks_;
  int64_t chunk_used_ = 0;
  int64_t bytes_ = 0;
  int64_t begin_ = INT64_MAX;
  int64_t end_ = 0;
};

}  // namespace tilebench
