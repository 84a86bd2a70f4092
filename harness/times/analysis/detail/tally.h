#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "tilebench/times/analysis/kernel_times.h"

namespace tilebench {

// Gathers a group of launches.
class LaunchTally {
 public:
  void Add(const LaunchRecord& launch, const KernelSignature& kernel);
  void Add(const LaunchTally& other);

  [[nodiscard]] int64_t count() const { return count_; }
  // Of the timed launches, in order.
  [[nodiscard]] const std::vector<double>& durations() const { return durations_; }
  // Of the longest launch. Takes a tally that is not empty.
  [[nodiscard]] const KernelSignature& kernel() const { return *kernel_; }
  [[nodiscard]] KernelTimes Times() const;

 private:
  int64_t count_ = 0;
  std::vector<double> durations_;
  const KernelSignature* kernel_ = nullptr;
  double longest_us_ = 0;
  int32_t block_dim_ = 0;
  int64_t with_pipes_ = 0;
  double cube_us_ = 0;
  double vector_us_ = 0;
  PerProfiledPipe<double> busy_us_;
};

// Launches in the state that totals are taken over, and those whose state is unknown.
constexpr bool CountsTowards(CacheState main, CacheState cache) {
  return cache == main || cache == CacheState::kUnknown;
}

// Groups the launches that `wanted` takes by `key_of` their signature. The tallies point into the
// profile.
template <typename KeyOf, typename Wanted>
auto TallyBy(const Profile& profile, KeyOf key_of, Wanted wanted) {
  std::map<decltype(key_of(KernelSignature())), LaunchTally> groups;
  std::vector<LaunchTally*> group_of(profile.signatures.size());
  for (const LaunchRecord& launch : profile.launches) {
    if (!wanted(launch)) continue;
    LaunchTally*& group = group_of[launch.signature];
    if (!group) group = &groups[key_of(profile.of(launch))];
    group->Add(launch, profile.of(launch));
  }
  return groups;
}

}  // namespace tilebench
