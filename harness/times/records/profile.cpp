#include "tilebench/times/records/profile.h"

#include <algorithm>
#include <unordered_set>

namespace tilebench {

std::string_view Name(TimeSource source) {
  return source == TimeSource::kModel ? "modelled" : "measured";
}

std::string_view Name(CacheState cache) {
  if (cache == CacheState::kUnknown) return "unknown";
  return cache == CacheState::kWarm ? "warm" : "cold";
}

bool Profile::Holds(CacheState cache) const {
  return std::ranges::find(launches, cache, &LaunchRecord::cache) != launches.end();
}

CacheState Profile::MainCache() const {
  if (Holds(CacheState::kWarm)) return CacheState::kWarm;
  return Holds(CacheState::kCold) ? CacheState::kCold : CacheState::kUnknown;
}

int64_t Profile::CountSteps() const {
  std::unordered_set<int32_t> steps;
  for (const LaunchRecord& launch : launches) steps.insert(launch.step);
  steps.erase(LaunchRecord::kUnknown);
  return std::ssize(steps);
}

std::set<int32_t> Profile::Ranks() const {
  std::set<int32_t> ranks;
  for (const LaunchRecord& launch : launches) ranks.insert(of(launch).rank);
  return ranks;
}

}  // namespace tilebench
