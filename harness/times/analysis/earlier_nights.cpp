#include "tilebench/times/analysis/earlier_nights.h"

#include <span>
#include <string_view>
#include <tuple>

#include "tilebench/times/analysis/detail/tally.h"
#include "tilebench/times/analysis/statistics.h"

namespace tilebench {

std::vector<KernelOnNight> KernelsOfNight(const Profile& profile) {
  using View = std::string_view;
  const auto key_of = [](const KernelSignature& kernel) -> std::tuple<View, View, View, int32_t> {
    return {kernel.name, kernel.inputs.shapes, kernel.inputs.dtypes, kernel.rank};
  };
  std::vector<KernelOnNight> kernels;
  for (const CacheState cache : {CacheState::kUnknown, CacheState::kWarm, CacheState::kCold}) {
    const auto wanted = [&](const LaunchRecord& launch) {
      return launch.cache == cache && launch.timed() && !profile.of(launch).communication;
    };
    for (const auto& [key, tally] : TallyBy(profile, key_of, wanted)) {
      const auto steady = std::span(tally.durations()).subspan(CountSlowStarts(tally.durations()));
      kernels.push_back(
          {tally.kernel(), cache, tally.count(), BiweightMean(steady), SampleMean(steady)});
    }
  }
  return kernels;
}

}  // namespace tilebench
