#include <algorithm>
#include <set>

#include "tilebench/times/analysis/detail/documents.h"
#include "tilebench/times/analysis/trend.h"

namespace tilebench {
namespace {

constexpr int kTrendFormat = 1;
constexpr size_t kLongestSeriesKept = 6;

Json SeriesKeyJson(const SeriesKey& key) {
  return {{"name", key.name},
          {"shapes", key.shapes},
          {"dtypes", key.dtypes},
          {"cache", Name(key.cache)}};
}

void AddStep(const std::string& at, const StepChange& step, Json& entry) {
  entry["at"] = at;
  entry["ratio"] = step.ratio();
  entry["before_us"] = TidyUs(step.before);
  entry["after_us"] = TidyUs(step.after);
}

Json SeriesJson(const Trend& trend, const TrendSeries& series, Json entry) {
  entry["us"] = std::vector<Json>(trend.nights.size());
  for (size_t i = 0; i < series.us.size(); ++i) {
    entry["us"][series.nights[i]] = TidyUs(series.us[i]);
  }
  entry["steps"] = Json::array();
  for (const StepChange& step : series.steps) {
    AddStep(trend.nights[series.nights[step.at]], step, entry["steps"].emplace_back());
  }
  return entry;
}

// Those that changed, in the changes' order, and then the longest.
std::vector<SeriesKey> NotableSeries(const Trend& trend) {
  std::vector<SeriesKey> longest;
  for (const auto& [key, series] : trend.series) {
    if (key.cache != CacheState::kCold) longest.push_back(key);
  }
  std::ranges::stable_sort(longest, std::greater(),
                           [&](const SeriesKey& key) { return trend.series.at(key).us.back(); });
  longest.resize(std::min(longest.size(), kLongestSeriesKept));

  std::vector<SeriesKey> keys;
  std::set<SeriesKey> seen;
  for (const TrendChange& change : trend.changes) {
    if (seen.insert(change.series).second) keys.push_back(change.series);
  }
  for (const SeriesKey& key : longest) {
    if (!seen.contains(key)) keys.push_back(key);
  }
  return keys;
}

}  // namespace

Json ToJson(const Trend& trend) {
  Json changes = Json::array();
  for (const TrendChange& change : trend.changes) {
    Json& entry = changes.emplace_back(SeriesKeyJson(change.series));
    AddStep(change.at, change.step, entry);
    entry["stands"] = change.stands;
    entry["device_model_changed"] = change.device_model_changed;
  }
  Json series = Json::array();
  for (const SeriesKey& key : NotableSeries(trend)) {
    series.push_back(SeriesJson(trend, trend.series.at(key), SeriesKeyJson(key)));
  }
  return {{"format", kTrendFormat},
          {"source", Name(trend.source)},
          {"regressed", trend.regressed()},
          {"changes", std::move(changes)},
          {"nights", trend.nights},
          {"series_count", trend.series.size()},
          {"series", std::move(series)},
          {"total", trend.total.us.empty() ? Json() : SeriesJson(trend, trend.total, Json())},
          {"warnings", trend.warnings}};
}

}  // namespace tilebench
