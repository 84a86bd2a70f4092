#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/chip/trace/event.h"

namespace tilebench::detail {

// The lines of GM that a core's scalar unit holds: 32 KiB by the vendor's page on its data cache,
// and here direct-mapped. A program starts with none.
class ScalarCache {
 public:
  // Returns how many lines it had to fetch.
  int64_t Touch(const Region& region) {
    if (lines_.empty()) lines_.assign(kLines, -1);
    int64_t misses = 0;
    for (int64_t row = 0; row < region.rows; ++row) {
      const int64_t begin = region.offset + row * region.row_pitch;
      for (int64_t line = begin / kLineBytes; line * kLineBytes < begin + region.row_bytes;
           ++line) {
        misses += lines_[line % kLines] != line ? 1 : 0;
        lines_[line % kLines] = line;
      }
    }
    return misses;
  }

  void Flush(const Event& flush) {
    if (flush.k == 1) lines_.clear();
    if (!lines_.empty()) lines_[((int64_t{flush.n} << 32) + flush.m) / kLineBytes % kLines] = -1;
  }

 private:
  static constexpr int64_t kLineBytes = 64;
  static constexpr int64_t kLines = 512;

  std::vector<int64_t> lines_;
};

}  // namespace tilebench::detail
