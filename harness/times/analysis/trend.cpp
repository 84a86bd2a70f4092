#include "tilebench/times/analysis/trend.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/base/text_reader.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/analysis/detail/tally.h"
#include "tilebench/times/analysis/detail/trend_steps.h"
#include "tilebench/times/analysis/statistics.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench {
namespace {

void AppendNight(TrendSeries& series, size_t night, double us, std::string model = "") {
  if (!(us > 0) || !std::isfinite(us)) return;
  series.nights.push_back(night);
  series.us.push_back(us);
  series.models.push_back(std::move(model));
}

// Modelled times repeat exactly unless the work varies, as with new data every night.
bool MovesMostNights(const std::vector<double>& us) {
  constexpr size_t kLeastNights = 12;
  constexpr double kMostNights = 0.75;
  size_t moves = 0;
  for (size_t i = 1; i < us.size(); ++i) moves += us[i] != us[i - 1];
  return us.size() >= kLeastNights && moves > kMostNights * us.size();
}

// Whether the series ends above the level that this step left, by more than the threshold and by
// more than half the step.
bool SlowdownStands(const TrendSeries& series, const StepChange& step, double threshold) {
  const double left = series.steps.back().after / step.before;
  return step.ratio() > 1 && left > std::max(1 + threshold, std::sqrt(step.ratio()));
}

bool WarmStepsOn(const Trend& trend, SeriesKey key, size_t night) {
  key.cache = CacheState::kWarm;
  const auto warm = trend.series.find(key);
  return warm != trend.series.end() &&
         std::ranges::any_of(warm->second.steps, [&](const StepChange& step) {
           return warm->second.nights[step.at] == night;
         });
}

}  // namespace

bool Trend::regressed() const {
  return total_still_slower || std::ranges::any_of(changes, &TrendChange::stands);
}

std::vector<SeriesKey> Trend::NotableSeries() const {
  constexpr size_t kLongestKept = 6;
  std::vector<SeriesKey> longest;
  for (const auto& [key, times] : series) {
    if (key.cache != CacheState::kCold) longest.push_back(key);
  }
  std::ranges::stable_sort(longest, std::greater(),
                           [&](const SeriesKey& key) { return series.at(key).us.back(); });
  longest.resize(std::min(longest.size(), kLongestKept));

  std::vector<SeriesKey> keys;
  std::set<SeriesKey> seen;
  const auto add = [&](const SeriesKey& key) {
    if (series.contains(key) && seen.insert(key).second) keys.push_back(key);
  };
  for (const TrendChange& change : changes) add(change.series);
  for (const SeriesKey& key : longest) add(key);
  return keys;
}

void TrendBuilder::Rename(const std::string& from, const std::string& to) {
  for (const CacheState cache : {CacheState::kWarm, CacheState::kCold}) {
    auto entry = trend_.series.extract({from, "", "", cache});
    if (!entry.empty()) trend_.series[{to, "", "", cache}] = std::move(entry.mapped());
  }
  reshaped_[to] = reshaped_[from];
}

void TrendBuilder::Add(const std::string& night, const Profile& profile, const NightFacts& known) {
  if (trend_.nights.empty()) trend_.source = profile.source;
  if (profile.source != trend_.source) {
    return Skip(night, fmt::format("its times are on another clock than {}'s", trend_.nights[0]));
  }
  const size_t index = trend_.nights.size();
  trend_.nights.push_back(night);
  if (!known.commit.hash.empty()) trend_.commits[night] = known.commit;
  for (const auto& [from, to] : known.renamed) Rename(from, to);
  for (const std::string& name : known.reshaped) reshaped_[name].insert(index);
  if (std::ranges::count(profile.notes, kEncodingFallbackNote) > 0) {
    trend_.warnings.push_back(fmt::format("{}: {}", Printable(night), kEncodingFallbackNote));
  }
  const bool by_case = profile.source == TimeSource::kModel;
  const bool by_rank = profile.Ranks().size() > 1;
  const CacheState main_cache = profile.MainCache();
  double total_us = 0;
  for (const CacheState cache : {CacheState::kUnknown, CacheState::kWarm, CacheState::kCold}) {
    const auto key_of = [&](const KernelSignature& kernel) -> SeriesKey {
      if (by_case && !kernel.case_name.empty()) return {kernel.case_name, "", "", cache};
      return {kernel.name, kernel.inputs.shapes, kernel.inputs.dtypes, cache,
              by_rank ? kernel.rank : kNoRank};
    };
    const auto wanted = [&](const LaunchRecord& launch) {
      return launch.cache == cache && launch.timed() && !profile.of(launch).communication;
    };
    for (const auto& [key, tally] : TallyBy(profile, key_of, wanted)) {
      const auto found = profile.cases.find(key.name);
      const CaseFacts facts = found != profile.cases.end() ? found->second : CaseFacts();
      if (facts.failed) continue;
      const std::vector<double>& durations = tally.durations();
      const double sum_us = std::accumulate(durations.begin(), durations.end(), 0.0);
      // Trimming sets slow first launches and stray ones aside.
      AppendNight(trend_.series[key], index, by_case ? sum_us : TrimmedMeanOrMedian(durations),
                  facts.Model());
      if (CountsTowards(main_cache, cache)) total_us += sum_us;
    }
  }
  if (profile.source == TimeSource::kChip) {
    AppendNight(trend_.total, index, total_us / std::max<int64_t>(profile.CountSteps(), 1));
  }
}

void TrendBuilder::Skip(const std::string& night, std::string_view why) {
  trend_.warnings.push_back(fmt::format("skipped {}: {}", Printable(night), why));
}

Trend TrendBuilder::Finish(double threshold) && {
  std::erase_if(trend_.series, [](const auto& entry) { return entry.second.us.empty(); });
  trend_.series_count = trend_.series.size();
  trend_.total.steps = FindNoisySteps(trend_.total.us, threshold);
  trend_.total_still_slower = std::ranges::any_of(trend_.total.steps, [&](const StepChange& step) {
    return SlowdownStands(trend_.total, step, threshold);
  });
  for (auto& [key, series] : trend_.series) {  // warm comes before cold
    const bool exact = trend_.source == TimeSource::kModel && !MovesMostNights(series.us);
    series.steps = (exact ? FindExactSteps : FindNoisySteps)(series.us, threshold);
    for (const StepChange& step : series.steps) {
      const size_t night = series.nights[step.at];
      if (key.cache == CacheState::kCold && WarmStepsOn(trend_, key, night)) continue;
      const auto& models = series.models;
      const bool remodelled = models[step.at] != models[step.at - 1];
      // Times after a change of shapes say nothing of the steps before it.
      const std::set<size_t>& reshaped = reshaped_[key.name];
      const bool is_current = reshaped.lower_bound(night) == reshaped.end();
      trend_.changes.push_back(
          {key, trend_.nights[night], step, remodelled,
           !remodelled && is_current && SlowdownStands(series, step, threshold),
           reshaped.contains(night), trend_.nights[series.nights[step.at - 1]]});
    }
  }
  std::ranges::stable_sort(trend_.changes, std::greater(), [](const TrendChange& change) {
    return std::pair(change.stands, std::abs(std::log(change.step.ratio())));
  });
  return std::move(trend_);
}

std::vector<std::filesystem::path> EntriesInNameOrder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) entries.push_back(entry->path());
  }
  if (error) throw SystemFailure("read", folder, error.value());
  std::ranges::sort(
      entries, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return entries;
}

Trend TrendOfProfiles(const std::filesystem::path& folder, const LaunchFilter& filter,
                      double threshold) {
  // A malformed expression is the request's fault, and no reason to skip a night.
  const Regex checked[] = {{filter.keep, "--filter"}, {filter.exclude, "--exclude"}};
  TrendBuilder builder;
  for (const std::filesystem::path& entry : EntriesInNameOrder(folder)) {
    if (entry.extension() == ".html") continue;  // a report on these nights
    try {
      Profile profile = ReadProfile(entry, filter.encoding, filter.rank);
      ApplyFilter(filter, profile);
      builder.Add(entry.filename(), profile);
    } catch (const InputError& error) {
      builder.Skip(entry.filename(), error.what());
    }
  }
  return std::move(builder).Finish(threshold);
}

std::string Describe(const SeriesKey& key) {
  std::string details = key.shapes;
  if (key.cache == CacheState::kCold) details += details.empty() ? "cold" : "; cold";
  return OnRank(details.empty() ? key.name : fmt::format("{} ({})", key.name, details), key.rank);
}

}  // namespace tilebench
