#include "tilebench/times/analysis/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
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
    groups.back().only_mean = profile.only_means;
    // Launches of different shapes are not expected to take the same time.
    if (by != Grouping::kShape || communication || profile.only_means ||
        profile.source == TimeSource::kModel) {
      groups.back().times.slow_starts = 0;
    }
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](auto& group) { return group.times.total_us; });
  return groups;
}

std::vector<RankTotals> TotalsByRank(const Profile& profile) {
  std::map<int32_t, RankTotals> by_rank;
  for (const LaunchRecord& launch : profile.launches) {
    const KernelSignature& kernel = profile.of(launch);
    RankTotals& totals = by_rank.try_emplace(kernel.rank, RankTotals{kernel.rank}).first->second;
    ++totals.launches;
    if (!launch.timed()) continue;
    (kernel.communication ? totals.communication_us : totals.compute_us) += launch.duration_us;
  }
  if (by_rank.size() < 2) return {};
  std::vector<RankTotals> ranks;
  ranks.reserve(by_rank.size());
  for (const auto& [rank, totals] : by_rank) ranks.push_back(totals);
  return ranks;
}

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
                         .ranks = TotalsByRank(profile),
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

std::vector<std::string> NotesOn(const Profile& profile) {
  std::vector<std::string> notes = profile.notes;
  std::vector<std::string> failed;
  std::set<std::string> uncalibrated;
  for (const auto& [name, facts] : profile.cases) {
    if (facts.failed) failed.push_back(name);
    if (!facts.calibrated) uncalibrated.insert(facts.device);
  }
  if (!failed.empty()) notes.push_back("failed, so their times mean nothing: " + FewOf(failed));
  if (!uncalibrated.empty()) {
    notes.push_back(fmt::format("timing is uncalibrated on {}", fmt::join(uncalibrated, ", ")));
  }
  return notes;
}

std::optional<Occupancy> MeasureOccupancy(const Profile& profile, CacheState cache) {
  const auto counts = [&](const LaunchRecord& launch) {
    return launch.timed() && CountsTowards(cache, launch.cache);
  };
  // Ranks on different hosts may have devices of one number.
  using Device = std::pair<int32_t, int32_t>;
  const auto device_of = [&](const LaunchRecord& launch) {
    return Device(profile.of(launch).rank, launch.device);
  };
  std::map<Device, int64_t> first_start_ns;
  for (const LaunchRecord& launch : profile.launches) {
    if (!counts(launch)) continue;
    if (!launch.has_start()) return std::nullopt;
    int64_t& first = first_start_ns.try_emplace(device_of(launch), launch.start_ns).first->second;
    first = std::min(first, launch.start_ns);
  }
  std::map<Device, std::vector<Stretch>> by_device;
  for (const LaunchRecord& launch : profile.launches) {
    if (!counts(launch)) continue;
    const uint64_t since_ns =
        static_cast<uint64_t>(launch.start_ns) - first_start_ns[device_of(launch)];
    by_device[device_of(launch)].push_back(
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
