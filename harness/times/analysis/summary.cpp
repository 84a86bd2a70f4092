#include "tilebench/times/analysis/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "tilebench/base/error.h"
#include "tilebench/times/analysis/case_notes.h"
#include "tilebench/times/analysis/detail/documents.h"
#include "tilebench/times/analysis/detail/occupancy.h"
#include "tilebench/times/analysis/detail/tally.h"

namespace tilebench {
namespace {

constexpr int kSummaryFormat = 1;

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
    // Launches of different shapes are not expected to take the same time.
    if (by != Grouping::kShape || communication || profile.source == TimeSource::kModel) {
      groups.back().times.slow_starts = 0;
    }
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](auto& group) { return group.times.total_us; });
  return groups;
}

Json GroupsJson(const std::vector<SummaryGroup>& groups, Grouping by) {
  Json list = Json::array();
  for (const SummaryGroup& group : groups) {
    const KernelTimes& times = group.times;
    const auto per_launch = [&](double us) { return times.timed > 0 ? Json(TidyUs(us)) : Json(); };
    Json& entry = list.emplace_back();
    if (!group.case_name.empty()) entry["case"] = group.case_name;
    if (by != Grouping::kType) entry["name"] = group.name;
    entry["type"] = group.type;
    entry["count"] = times.count;
    entry["total_us"] = TidyUs(times.total_us);
    entry["mean_us"] = per_launch(times.mean_us());
    entry["communication"] = group.communication;
    entry["bound"] = Name(times.Bound());
    if (by != Grouping::kShape) continue;
    entry["shapes"] = group.shapes;
    entry["dtypes"] = group.dtypes;
    entry["median_us"] = per_launch(times.median_us);
    entry["min_us"] = per_launch(times.min_us);
    entry["max_us"] = per_launch(times.max_us);
    entry["first_us"] = per_launch(times.first_us);
    entry["slow_starts"] = times.slow_starts;
    entry["block_dim"] = times.block_dim > 0 ? Json(times.block_dim) : Json();
    entry["pipes_us"] = ToJson(times.pipes);
  }
  return list;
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

Json ToJson(const ProfileSummary& summary) {
  const Occupancy occupancy = summary.occupancy.value_or(Occupancy());
  const auto if_known = [&](double us) { return summary.occupancy ? Json(TidyUs(us)) : Json(); };
  return {{"format", kSummaryFormat},
          {"profile", summary.origin},
          {"source", Name(summary.source)},
          {"cache", Name(summary.cache)},
          {"launches", summary.launches},
          {"steps", summary.steps > 0 ? Json(summary.steps) : Json()},
          {"total_us", TidyUs(summary.total_us)},
          {"compute_us", TidyUs(summary.compute_us())},
          {"communication_us", TidyUs(summary.communication_us)},
          {"busy_us", if_known(occupancy.busy_us)},
          {"span_us", if_known(occupancy.span_us)},
          {"exposed_communication_us", if_known(occupancy.exposed_communication_us())},
          {"impossible_counters", summary.impossible_counters},
          {"types", GroupsJson(summary.types, Grouping::kType)},
          {"names", GroupsJson(summary.names, Grouping::kName)},
          {"shapes", GroupsJson(summary.shapes, Grouping::kShape)},
          {"notes", summary.notes}};
}

}  // namespace tilebench
