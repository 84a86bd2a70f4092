#include "tilebench/chip/hazards/detail/access_log.h"

#include <algorithm>
#include <utility>

namespace tilebench::hazards {

int64_t AccessLog::SortedRun::ComputeReach(size_t begin, size_t end) {
  if (begin == end) return 0;
  const size_t root = (begin + end) / 2;
  return reach[root] = std::max(
             {entries[root].bounds.end, ComputeReach(begin, root), ComputeReach(root + 1, end)});
}

int64_t AccessLog::SortedRun::Search(size_t begin, size_t end, const Region& region,
                                     Hit& best) const {
  const size_t root = (begin + end) / 2;
  if (begin == end || reach[root] <= region.offset) return 0;
  int64_t misses = Search(begin, root, region, best);
  const Entry& entry = entries[root];
  if (entry.bounds.begin >= region.end()) return misses;
  if (entry.time > best.time && entry.bounds.end > region.offset) {
    if (const auto bytes = SharedBytes(*entry.region, region)) {
      best = {entry.time, entry.region, *bytes};
    } else {
      ++misses;
    }
  }
  return misses + Search(root + 1, end, region, best);
}

std::optional<AccessLog::Hit> AccessLog::Search(const Region& region, uint32_t after) {
  // Sorting an entry costs about as much as this many steps of a scan.
  constexpr size_t kStepsPerSort = 32;
  constexpr size_t kShortestRun = 16;
  if (recent_.size() >= kShortestRun && scanned_ > kStepsPerSort * recent_.size()) SortRecent();

  const Interval bounds = Bounds(region);
  for (auto entry = recent_.rbegin(); entry != recent_.rend(); ++entry, ++scanned_) {
    if (entry->time <= after) return std::nullopt;
    if (Intersect(entry->bounds, bounds).empty()) continue;
    if (const auto bytes = SharedBytes(*entry->region, region)) {
      return Hit{entry->time, entry->region, *bytes};
    }
  }
  if (sorted_bytes_ && !sorted_bytes_->ContainsAny(region)) return std::nullopt;
  Hit best{after, nullptr, {}};
  for (auto run = runs_.rbegin(); run != runs_.rend() && run->latest > best.time; ++run) {
    near_misses_ += run->Search(0, run->entries.size(), region, best);
  }
  constexpr int64_t kMissesBeforeCollecting = 1 << 14;
  if (!sorted_bytes_ && near_misses_ > kMissesBeforeCollecting) CollectSortedBytes();
  return best.region != nullptr ? std::optional(best) : std::nullopt;
}

void AccessLog::CollectSortedBytes() {
  ByteSet& bytes = sorted_bytes_.emplace();
  for (const SortedRun& run : runs_) {
    for (const Entry& entry : run.entries) bytes.Add(*entry.region);
  }
}

void AccessLog::SortRecent() {
  const auto precedes = [](const Entry& a, const Entry& b) {
    if (a.bounds.begin != b.bounds.begin) return a.bounds.begin < b.bounds.begin;
    return std::pair(Geometry(*a.region), b.time) < std::pair(Geometry(*b.region), a.time);
  };
  const auto drop_repeats = [](LargeVector<Entry>& entries) {
    const auto same = [](const Entry& a, const Entry& b) {
      return Geometry(*a.region) == Geometry(*b.region);
    };
    entries.erase(std::unique(entries.begin(), entries.end(), same), entries.end());
  };

  LargeVector<Entry> entries = std::exchange(recent_, {});
  std::ranges::sort(entries, precedes);
  drop_repeats(entries);
  if (sorted_bytes_) {
    for (const Entry& entry : entries) sorted_bytes_->Add(*entry.region);
  }
  // Each run stays over twice as long as the next, so there are few.
  for (; !runs_.empty() && runs_.back().entries.size() <= 2 * entries.size(); runs_.pop_back()) {
    const LargeVector<Entry>& older = runs_.back().entries;
    const auto middle = entries.insert(entries.end(), older.begin(), older.end());
    std::inplace_merge(entries.begin(), middle, entries.end(), precedes);
    drop_repeats(entries);
  }
  const size_t count = entries.size();
  runs_.push_back({std::move(entries), std::vector<int64_t>(count), latest_});
  runs_.back().ComputeReach(0, count);
  scanned_ = 0;
}

}  // namespace tilebench::hazards
