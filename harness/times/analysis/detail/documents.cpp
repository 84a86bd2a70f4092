// The JSON of a comparison, a summary, a trend and the fixed-cost screens.

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/fixed_cost_suspects.h"
#include "tilebench/times/analysis/summary.h"
#include "tilebench/times/analysis/trend.h"

namespace tilebench {
namespace {

constexpr int kCompareFormat = 1;
constexpr int kSummaryFormat = 1;
constexpr int kTrendFormat = 1;
constexpr int kScreensFormat = 1;

// To the picosecond, which hides the rounding errors of sums.
double TidyUs(double us) { return std::round(us * 1e6) / 1e6; }

void ListUs(JsonFields& f, std::string_view key, double& us, bool known) {
  if (f.NotNull(key, known)) f(key, us, TidyUs);
}

std::optional<double> TidyUsOrNone(std::optional<double> us) {
  return us ? std::optional(TidyUs(*us)) : std::nullopt;
}

// A mean over several profiles need not be whole.
void ListCount(JsonFields& f, std::string_view key, double& count) {
  if (!f.reading() && count == std::round(count)) return f(key, std::llround(count));
  f(key, count);
}

// Only where there are several.
void ListRank(JsonFields& f, int32_t& rank) {
  if (f.Has("rank", rank != kNoRank)) f("rank", rank);
}

void ListRatio(JsonFields& f, TimeRatio& ratio) {
  f("ratio", ratio.value);
  f("ratio_low", ratio.low);
  f("ratio_high", ratio.high);
}

void ListSide(JsonFields& f, std::string_view key, ComparedSide& side) {
  KernelTimes& launches = side.launches;
  if (!f.NotNull(key, launches.timed > 0)) return;
  f.Object(key, [&](JsonFields& f) {
    f("kernel", side.kernel);
    f("samples", launches.timed);
    f("median_us", launches.median_us, TidyUs);
    f("first_us", launches.first_us, TidyUs);
    f("set_aside", launches.slow_starts);
    f("pipes_us", launches.pipes);
  });
}

void ListRow(JsonFields& f, ComparedRow& row) {
  f("name", row.name);
  f("type", row.type);
  f("shapes", row.shapes);
  f("dtypes", row.dtypes);
  ListRank(f, row.rank);
  f.Enum("cache", row.cache, CacheState::kCold);
  f("a_us", row.a.total_us, TidyUs);
  f("b_us", row.b.total_us, TidyUs);
  ListCount(f, "a_count", row.a.count);
  ListCount(f, "b_count", row.b.count);
  f.Enum("verdict", row.verdict, TimingVerdict::kRemoved);
  f.Inline(row.ratio, ListRatio);
  f.Enum("noise", row.noise, NoiseBasis::kAssumed);
  f("explanation", row.explanation);
  f("device_model_changed", row.device_model_changed);
  ListSide(f, "a", row.a);
  ListSide(f, "b", row.b);
}

void ListType(JsonFields& f, ComparedType& type) {
  if (f.Has("type", !type.type.empty() || type.rank == kNoRank)) f("type", type.type);
  ListRank(f, type.rank);
  f("a_us", type.a_us, TidyUs);
  f("b_us", type.b_us, TidyUs);
  ListCount(f, "a_count", type.a_count);
  ListCount(f, "b_count", type.b_count);
  f.Enum("verdict", type.verdict, TimingVerdict::kRemoved);
  f.Inline(type.ratio, ListRatio);
}

void ListTotals(JsonFields& f, ComparedTotals& totals) {
  f("profiles", totals.origins);
  ListCount(f, "launches", totals.launches);
  f.Inline(totals.steps, [&](JsonFields& f, double& steps) {
    ListCount(f, "steps", steps);
    f("per_step_us", TidyUs(totals.us / steps));
  });
  if (f.Has("compared_us", totals.compared_us.has_value())) {
    f("compared_us", totals.compared_us, TidyUsOrNone);
  }
  f("communication_us", totals.communication_us, TidyUs);
  f("busy_us", totals.busy_us, TidyUsOrNone);
  f("span_us", totals.span_us, TidyUsOrNone);
}

// What follows a group's name.
void ListGroupTotals(JsonFields& f, SummaryGroup& group) {
  KernelTimes& times = group.times;
  f("type", group.type);
  f("count", times.count);
  f("total_us", times.total_us, TidyUs);
  double mean_us = times.mean_us();
  ListUs(f, "mean_us", mean_us, times.timed > 0);
  if (f.reading() && mean_us > 0) times.timed = std::llround(times.total_us / mean_us);
  f("communication", group.communication);
  f.Enum("bound", group.bound, KernelBound::kLatency);
}

void ListNamedGroup(JsonFields& f, SummaryGroup& group) {
  f.OmitEmpty("case", group.case_name);
  f("name", group.name);
  ListGroupTotals(f, group);
}

void ListShapeGroup(JsonFields& f, SummaryGroup& group) {
  KernelTimes& times = group.times;
  ListNamedGroup(f, group);
  f("shapes", group.shapes);
  f("dtypes", group.dtypes);
  const bool each_timed = times.timed > 0 && !group.only_mean;
  ListUs(f, "median_us", times.median_us, each_timed);
  ListUs(f, "min_us", times.min_us, each_timed);
  ListUs(f, "max_us", times.max_us, each_timed);
  ListUs(f, "first_us", times.first_us, each_timed);
  f("slow_starts", times.slow_starts);
  f.NullIf("block_dim", times.block_dim, 0);
  f("pipes_us", times.pipes);
}

void ListSeriesKey(JsonFields& f, SeriesKey& key) {
  f("name", key.name);
  f("shapes", key.shapes);
  f("dtypes", key.dtypes);
  f.Enum("cache", key.cache, CacheState::kCold);
  ListRank(f, key.rank);
}

void ListStep(JsonFields& f, std::string& at, StepChange& step) {
  f("at", at);
  f("ratio", step.ratio());
  f("before_us", step.before, TidyUs);
  f("after_us", step.after, TidyUs);
}

// It is stored with a time, or null, for each of the trend's nights, and its steps name theirs.
void ListSeries(JsonFields& f, TrendSeries& series, const std::vector<std::string>& nights) {
  std::vector<std::optional<double>> us(f.reading() ? 0 : nights.size());
  for (size_t i = 0; i < series.us.size(); ++i) us[series.nights[i]] = TidyUs(series.us[i]);
  f("us", us);
  f.Check("us", us.size() == nights.size(), "does not match the nights");
  for (size_t night = 0; f.reading() && night < us.size(); ++night) {
    if (!us[night]) continue;
    series.nights.push_back(night);
    series.us.push_back(*us[night]);
  }
  f.List("steps", series.steps, [&](JsonFields& f, StepChange& step) {
    std::string at = f.reading() ? "" : nights[series.nights[step.at]];
    ListStep(f, at, step);
    if (!f.reading()) return;
    const auto is_at = [&](size_t night) { return nights[night] == at; };
    step.at = std::ranges::find_if(series.nights, is_at) - series.nights.begin();
    f.Check("at", step.at < series.nights.size(), "is no night of this series");
  });
}

void ListScreenedKernel(JsonFields& f, const ScreenedKernel& kernel) {
  const auto list_reading = [&](std::string_view key, const ScreenReading& reading) {
    f.Object(key, [&](JsonFields& f) {
      f("value", reading.value);
      f("fires", reading.fires);
    });
  };
  f("name", kernel.name);
  f("shapes", kernel.shapes);
  f("count", kernel.times.count);
  f("total_us", TidyUs(kernel.times.total_us));
  f("block_dim", kernel.times.block_dim);
  f("cores", kernel.cores);
  list_reading("D1", kernel.scalar_over_vector);
  list_reading("D2", kernel.programs_per_core);
  list_reading("D3", kernel.idle_share);
}

}  // namespace

void ListFields(JsonFields& f, PipeTimes& pipes) {
  const auto to_nanoseconds = [](double us) { return std::round(us * 1e3) / 1e3; };
  for (const ProfiledPipe pipe : kProfiledPipes) {
    float& us = pipes.busy_us[pipe];
    if (f.Has(ColumnStem(pipe), us > 0)) f(ColumnStem(pipe), us, to_nanoseconds);
  }
}

void ListFields(JsonFields& f, ProfileComparison& comparison) {
  f.Header("comparison", kCompareFormat, "ab");
  f.Enum("verdict", comparison.verdict, TimingVerdict::kRegression);
  f("reason", comparison.reason);
  f.Enum("source", comparison.source, TimeSource::kChip);
  f.Enum("cache", comparison.cache, CacheState::kCold);
  f("threshold", comparison.threshold);
  f("a_us", comparison.a.us, TidyUs);
  f("b_us", comparison.b.us, TidyUs);
  f.Inline(comparison.ratio, ListRatio);
  f("lengths_differ", comparison.lengths_differ);
  if (f.Has("host_bound", comparison.host_bound)) f("host_bound", comparison.host_bound);
  f.Object("a", [&](JsonFields& f) { ListTotals(f, comparison.a); });
  f.Object("b", [&](JsonFields& f) { ListTotals(f, comparison.b); });
  f.List("rows", comparison.rows, ListRow);
  f.List("types", comparison.types, ListType);
  if (f.Has("ranks", !comparison.ranks.empty())) f.List("ranks", comparison.ranks, ListType);
  f.OmitEmpty("missing_ranks", comparison.missing_ranks);
  f.List("causes", comparison.causes, [](JsonFields& f, RootCause& cause) {
    f("id", cause.id);
    f("message", cause.message);
  });
  f.List("expectations", comparison.expectations, [](JsonFields& f, CheckedExpectation& checked) {
    f("expected", checked.text);
    f("holds", checked.holds);
    f("message", checked.message);
  });
  f("failed_cases", comparison.failed_cases);
  f("notes", comparison.notes);
}

void ListFields(JsonFields& f, ProfileSummary& summary) {
  f.Header("summary", kSummaryFormat);
  f("profile", summary.origin);
  f.Enum("source", summary.source, TimeSource::kChip);
  f.Enum("cache", summary.cache, CacheState::kCold);
  f("launches", summary.launches);
  f.NullIf("steps", summary.steps, 0);
  f("total_us", summary.total_us, TidyUs);
  f("compute_us", TidyUs(summary.compute_us()));
  f("communication_us", summary.communication_us, TidyUs);
  f.Inline(summary.occupancy, [](JsonFields& f, Occupancy& occupancy) {
    double exposed_us = occupancy.exposed_communication_us();
    f("busy_us", occupancy.busy_us, TidyUs);
    f("span_us", occupancy.span_us, TidyUs);
    f("exposed_communication_us", exposed_us, TidyUs);
    if (f.reading()) occupancy.compute_busy_us = occupancy.busy_us - exposed_us;
  });
  f("impossible_counters", summary.impossible_counters);
  if (f.Has("ranks", !summary.ranks.empty())) {
    f.List("ranks", summary.ranks, [](JsonFields& f, RankTotals& totals) {
      f("rank", totals.rank);
      f("launches", totals.launches);
      f("compute_us", totals.compute_us, TidyUs);
      f("communication_us", totals.communication_us, TidyUs);
    });
  }
  f.List("types", summary.types, ListGroupTotals);
  f.List("names", summary.names, ListNamedGroup);
  f.List("shapes", summary.shapes, ListShapeGroup);
  f("notes", summary.notes);
}

void ListFields(JsonFields& f, Trend& trend) {
  f.Header("trend", kTrendFormat);
  f.Enum("source", trend.source, TimeSource::kChip);
  bool regressed = trend.regressed();
  f("regressed", regressed);
  f.List("changes", trend.changes, [&](JsonFields& f, TrendChange& change) {
    ListSeriesKey(f, change.series);
    ListStep(f, change.at, change.step);
    f("stands", change.stands);
    f("device_model_changed", change.device_model_changed);
    f.OmitEmpty("shapes_changed", change.shapes_changed);
    f.OmitEmpty("since", change.since);
    for (const auto& [key, night] :
         {std::pair{"since_commit", change.since}, {"commit", change.at}}) {
      const auto commit = trend.commits.find(night);
      if (commit != trend.commits.end()) f(key, std::as_const(commit->second.hash));
    }
  });
  if (f.Has("commits", !trend.commits.empty())) {
    f.Keyed("commits", trend.commits, [](JsonFields& f, std::string& night, NightCommit& commit) {
      f("night", night);
      f("commit", commit.hash);
      f("uncommitted", commit.uncommitted);
    });
  }
  // Older files lack the key.
  if (f.reading()) trend.total_still_slower = regressed && !trend.regressed();
  f.OmitEmpty("total_still_slower", trend.total_still_slower);
  f("nights", trend.nights);
  f("series_count", trend.series_count);
  std::vector<SeriesKey> keys = trend.NotableSeries();
  f.List("series", keys, [&](JsonFields& f, SeriesKey& key) {
    ListSeriesKey(f, key);
    f.Check("name", !trend.series.contains(key), "is there twice");
    ListSeries(f, trend.series[key], trend.nights);
    f.Check("us", !trend.series[key].us.empty(), "has no time");
  });
  if (f.NotNull("total", !trend.total.us.empty())) {
    f.Object("total", [&](JsonFields& f) { ListSeries(f, trend.total, trend.nights); });
  }
  f("warnings", trend.warnings);
}

void ListFields(JsonFields& f, const FixedCostScreens& screens, bool all) {
  const auto first_other = std::ranges::find(screens.kernels, false, &ScreenedKernel::suspect);
  const std::span suspects(screens.kernels.begin(), first_other);
  const std::span others(first_other, screens.kernels.end());
  f.Header("fixed_cost_screens", kScreensFormat);
  f("profile", screens.origin);
  f("source", screens.source);
  f("screened", screens.kernels.size());
  f.List("suspects", suspects, ListScreenedKernel);
  if (all) f.List("others", others, ListScreenedKernel);
  f("notes", screens.notes);
}

}  // namespace tilebench
