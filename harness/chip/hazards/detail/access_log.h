#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tilebench/base/large_vector.h"
#include "tilebench/chip/hazards/detail/byte_set.h"

namespace tilebench::hazards {

// The reads, or the writes, that one pipe has made in one memory, in order of time.
//
// A search normally looks at the last few entries only, since flags have ordered the others. When
// searches keep reaching far back (the scalar pipe seldom waits for anything), the entries are
// sorted by address. When even that leaves many to compare (the columns of one matrix), the log
// also keeps the set of their bytes. Both keep the check from turning quadratic.
class AccessLog {
 public:
  struct Hit {
    uint32_t time;
    const Region* region;
    Interval bytes;
  };

  void Append(const Region& region, uint32_t time) {
    recent_.push_back({Bounds(region), &region, time});
    latest_ = time;
  }

  // The last access later than `after` that shares a byte with `region`.
  std::optional<Hit> LastOverlap(const Region& region, uint32_t after) {
    return latest_ > after ? Search(region, after) : std::nullopt;
  }

 private:
  struct Entry {
    Interval bounds;
    const Region* region;
    uint32_t time;
  };

  // Entries by address, the latest of each geometry only, read as a balanced tree: the root of a
  // span is its middle entry, and reach[root] is the highest end in that span.
  struct SortedRun {
    LargeVector<Entry> entries;
    std::vector<int64_t> reach;
    uint32_t latest = 0;

    int64_t ComputeReach(size_t begin, size_t end);
    // Returns the number of entries compared in vain.
    int64_t Search(size_t begin, size_t end, const Region& region, Hit& best) const;
  };

  std::optional<Hit> Search(const Region& region, uint32_t after);
  void SortRecent();
  void CollectSortedBytes();

  uint32_t latest_ = 0;
  LargeVector<Entry> recent_;
  std::vector<SortedRun> runs_;  // older and longer first
  size_t scanned_ = 0;           // steps through recent_ since it was last sorted
  int64_t near_misses_ = 0;
  std::optional<ByteSet> sorted_bytes_;
};

}  // namespace tilebench::hazards
