#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tilebench/base/buffer.h"

namespace tilebench::detail {

// A fully associative cache that evicts the least recently used lines. It keeps no list. Use is
// cut into short epochs, each line of GM is stamped with the epoch of its last use, and an eviction
// forgets the oldest epoch. So a run of lines costs a few host cycles, and evicting costs none.
class L2Cache {
 public:
  struct Outcome {
    int64_t missed = 0;
    int64_t dirtied = 0;  // lines that were absent or clean, and now owe a write-back
  };

  // Starts empty.
  L2Cache(int64_t capacity_lines, int64_t gm_lines)
      : stamps_(capacity_lines > 0 ? gm_lines * sizeof(uint32_t) : 0),
        vacant_(capacity_lines),
        epoch_lines_(std::max<int64_t>(capacity_lines / kEpochsWhenFull, 1)) {}

  // Uses the lines [first, first + count). Nothing is evicted before Settle.
  Outcome Touch(int64_t first, int64_t count, bool writes) {
    Outcome outcome;
    uint32_t* run = reinterpret_cast<uint32_t*>(stamps_.data()) + first;
    for (uint32_t* const end = run + count; run != end;) {
      const uint32_t stamp = *run;
      const uint32_t epoch = stamp >> 1;
      const bool present = epoch >= oldest_;
      const bool dirty = present && (stamp & 1) != 0;
      const uint32_t fresh = now_ << 1 | (dirty || writes ? 1 : 0);
      const uint32_t* const begin = run;
      do {
        *run++ = fresh;
      } while (run != end && *run == stamp);
      const int64_t length = run - begin;
      (present ? lines_by_epoch_[epoch] : vacant_) -= length;
      reused_ |= stamp != 0;
      if (!present) outcome.missed += length;
      if (writes && !dirty) outcome.dirtied += length;
    }
    lines_by_epoch_[now_] += count;
    uses_ += count;
    return outcome;
  }

  // Has the host fetch the line's stamp.
  void Expect(int64_t line) const {
    if (line * sizeof(uint32_t) < stamps_.size()) {
      __builtin_prefetch(stamps_.data() + line * sizeof(uint32_t));
    }
  }

  // Evicts what no longer fits.
  void Settle() {
    if (lines_by_epoch_[now_] >= epoch_lines_) {
      lines_by_epoch_.push_back(0);
      ++now_;
    }
    while (vacant_ < 0 && oldest_ < now_) vacant_ += lines_by_epoch_[oldest_++];
  }

  // How many lines it has been asked for in all, and whether any of them twice.
  [[nodiscard]] int64_t uses() const { return uses_; }
  [[nodiscard]] bool reused() const { return reused_; }
  [[nodiscard]] bool evicted() const { return oldest_ > 1; }

 private:
  // An eviction is thus exact to within a thousandth of the capacity.
  static constexpr int64_t kEpochsWhenFull = 1024;

  Buffer stamps_;  // per line of GM: its epoch, doubled, plus 1 if it is dirty
  std::vector<int64_t> lines_by_epoch_ = {0, 0};  // epoch 0 is that of the lines never used
  uint32_t oldest_ = 1;
  uint32_t now_ = 1;
  int64_t vacant_;
  int64_t epoch_lines_;
  int64_t uses_ = 0;
  bool reused_ = false;
};

}  // namespace tilebench::detail
