#include "tilebench/times/analysis/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "tilebench/base/error.h"
#include "tilebench/times/analysis/case_notes.h"
#include "tilebench/times/analysis/detail/occupancy.h"
#include "tilebench/times/analysis/detail/tally.h"

namespace tilebench {
namespace {

enum class Grouping { kType, kName, kShape };

std::vector<SummaryGroup> GroupsOf(const Profile& profile, CacheState cache, Grouping by) {
  // Communication, type, case, name, shapes and dtypes.
  using View = std::string_view;
  using Key = std::tuple<bool, View, View, View, View, View>;
  const auto key_of = [&](const KernelSignature& kernel) -> Key {
    const View type = kernel.type_or_name();
    if (by == Grouping::kType) return {kernel.communication, type, {}, {}, {}, {}};
    if (by == Grouping::kName) return {kernel.communication, type, {}, kernel.name, {}, {}};
    return {kernel.communication, type, kernel.case_name, kernel.name, kernel.inputs.shapes,
            kernel.inputs.dtypes};
  };
  const auto wanted = [&](const LaunchRecord& launch) {
    return CountsTowards(cache, launch.cache);
  };
  std::vector<SummaryGroup> groups;
  for (const auto& [key, tally] : TallyBy(profile, key_of, wanted)) {
    const auto& [communication, type, case_name, name, shapes, dtypes] = key;
    groups.push_back({std::string(case_name), std::string(name), std::string(type),
                      std::string(shapes), std::string(dtypes), communication, tally.Times()});
    groups.back().bound = groups.back().times.Bound();
    // Launches of different shapes are not expected to take the same time.
    if (by != Grouping::kShape || communication || profile.source == TimeSource::kModel) {
      groups.back().times.slow_starts = 0;
    }
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](auto& group) { return group.times.total_us; });
  return groups;
}

}  // namespace

ProfileSummary SummarizeProfile(const Profile& profile, std::optional<CacheState> cache) {
  if (cache && !profile.Holds(*cache)) {
    throw InputError(
        fmt::format("{}: has no {} times; leave --cache out", profile.origin, Name(*cache)));
  }
  const CacheState state = cache.value_or(profile.MainCache());
  ProfileSummary summary{.origin = profile.origin,
                         .source = profile.source,
                         .cache = state,
                         .steps = profile.CountSteps(),
                         .occupancy = MeasureOccupancy(profile, state),
                         .impossible_counters = profile.impossible_counters,
                         .types = GroupsOf(profile, state, Grouping::kType),
                         .names = GroupsOf(profile, state, Grouping::kName),
                         .shapes = GroupsOf(profile, state, Grouping::kShape),
                         .notes = NotesOn(profile)};
  for (const SummaryGroup& type : summary.types) {
    summary.launches += type.times.count;
    summary.total_us += type.times.total_us;
    if (type.communication) summary.communication_us += type.times.total_us;
  }
  return summary;
}

}  // namespace tilebench
