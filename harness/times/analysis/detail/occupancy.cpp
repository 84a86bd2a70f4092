#include "tilebench/times/analysis/detail/occupancy.h"

#include <algorithm>
#include <map>
#include <vector>

#include "tilebench/times/analysis/detail/tally.h"

namespace tilebench {
namespace {

struct Stretch {
  double start_us;  // from its device's first launch, so that a double keeps the nanoseconds
  double duration_us;
  bool communication;
};

// The length of the union of stretches that come in order of their starts.
class CoveredTime {
 public:
  void Add(const Stretch& stretch) {
    const double end_us = stretch.start_us + stretch.duration_us;
    covered_us_ += std::clamp(end_us - end_us_, 0.0, stretch.duration_us);
    end_us_ = std::max(end_us_, end_us);
  }
  [[nodiscard]] double covered_us() const { return covered_us_; }
  [[nodiscard]] double end_us() const { return end_us_; }

 private:
  double covered_us_ = 0;
  double end_us_ = 0;
};

}  // namespace

std::optional<Occupancy> MeasureOccupancy(const Profile& profile, CacheState cache) {
  const auto counts = [&](const LaunchRecord& launch) {
    return launch.timed() && CountsTowards(cache, launch.cache);
  };
  std::map<int32_t, int64_t> first_start_ns;
  for (const LaunchRecord& launch : profile.launches) {
    if (!counts(launch)) continue;
    if (!launch.has_start()) return std::nullopt;
    int64_t& first = first_start_ns.try_emplace(launch.device, launch.start_ns).first->second;
    first = std::min(first, launch.start_ns);
  }
  std::map<int32_t, std::vector<Stretch>> by_device;
  for (const LaunchRecord& launch : profile.launches) {
    if (!counts(launch)) continue;
    const uint64_t since_ns =
        static_cast<uint64_t>(launch.start_ns) - first_start_ns[launch.device];
    by_device[launch.device].push_back(
        {since_ns / 1e3, launch.duration_us, profile.of(launch).communication});
  }

  Occupancy occupancy;
  for (auto& [device, stretches] : by_device) {
    if (!std::ranges::is_sorted(stretches, {}, &Stretch::start_us)) {
      std::ranges::sort(stretches, {}, &Stretch::start_us);
    }
    CoveredTime anything;
    CoveredTime compute;
    for (const Stretch& stretch : stretches) {
      anything.Add(stretch);
      if (!stretch.communication) compute.Add(stretch);
    }
    occupancy.span_us += anything.end_us();
    occupancy.busy_us += anything.covered_us();
    occupancy.compute_busy_us += compute.covered_us();
  }
  return occupancy;
}

}  // namespace tilebench
