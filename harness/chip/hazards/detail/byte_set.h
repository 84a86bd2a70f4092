#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "tilebench/chip/trace/footprint.h"

namespace tilebench::hazards {

// A set of byte addresses. A long run costs one word per 4 KiB; single bytes are kept only for the
// 64-byte lines that the set holds in part.
class ByteSet {
 public:
  // Returns whether any of the bytes was there already.
  bool Add(Interval range);
  bool Add(const Region& region);
  void Remove(Interval range);

  [[nodiscard]] bool Contains(Interval range) const {
    return LinesAreFull(range) || Find(range, false) == range.end;
  }
  [[nodiscard]] bool ContainsAny(const Region& region) const;
  // The first run of `range` that is not in the set; empty if there is none.
  [[nodiscard]] Interval FirstGap(Interval range) const;

  // Calls visit(Interval) for each run of `range` that is not in the set.
  template <typename Visit>
  void ForEachGap(Interval range, const Visit& visit) const {
    for (Interval gap = FirstGap(range); !gap.empty(); gap = FirstGap({gap.end, range.end})) {
      visit(gap);
    }
  }

 private:
  static constexpr int64_t kLineBytes = 64;
  static constexpr int64_t kPageLines = 64;
  static constexpr int64_t kPageBytes = kLineBytes * kPageLines;

  // A line is in at most one of the masks.
  struct Page {
    uint64_t full = 0;
    uint64_t partial = 0;
    std::unique_ptr<std::array<uint64_t, kPageLines>> bytes;  // valid for the partial lines

    [[nodiscard]] uint64_t Line(int64_t line) const;
    void SetLine(int64_t line, uint64_t members);
  };

  // Makes every byte a member, or not. Returns whether any was one before.
  bool Assign(Interval range, bool member);
  // Whether the set holds every line that `range` touches. It is quick, and mostly true.
  [[nodiscard]] bool LinesAreFull(Interval range) const;
  // The first byte whose membership is `member`, or range.end.
  [[nodiscard]] int64_t Find(Interval range, bool member) const;

  std::vector<Page> pages_;
};

}  // namespace tilebench::hazards
