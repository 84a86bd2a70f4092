#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/commands/nightly/night_view.h"
#include "tilebench/times/analysis/compare_text.h"

namespace tilebench::cli {
namespace {

// "1a2b3c4d5e..6f7a8b9c0d", as git takes a range. A night with uncommitted edits has a star.
std::string CommitsOfStep(const Trend& trend, const std::string& since, const std::string& at) {
  const auto shown = [&](const std::string& night) -> std::string {
    const auto found = trend.commits.find(night);
    if (found == trend.commits.end()) return "";
    return ShortHash(found->second.hash) + (found->second.uncommitted ? "*" : "");
  };
  return shown(since).empty() || shown(at).empty() ? shown(at) : shown(since) + ".." + shown(at);
}

Cell RemarkOnStep(const StepChange& step, bool still_slower) {
  if (step.ratio() < 1) return {"faster", Tone::kGood};
  return still_slower ? Cell("still slower", Tone::kBad) : Cell("undone");
}

Cell RemarkOnChange(const TrendChange& change) {
  if (change.device_model_changed) return {"the device model changed", Tone::kDoubtful};
  if (change.shapes_changed) return {"its shapes or dtypes changed", Tone::kDoubtful};
  return RemarkOnStep(change.step, change.stands);
}

Table StepTable(const Trend& trend, int64_t top) {
  Table table({"name", "at", ">before us", ">after us", ">change", "", "commits"});
  if (trend.commits.empty()) table.columns.pop_back();
  bool any_uncommitted = false;
  const auto add = [&](const std::string& name, const std::string& since, const std::string& at,
                       const StepChange& step, Cell remark) {
    std::vector<Cell> row = {Abridged(name, kCaseNameWidth), at,
                             FormatUs(step.before),          FormatUs(step.after),
                             FormatChange(step.ratio()),     std::move(remark)};
    if (!trend.commits.empty()) row.emplace_back(CommitsOfStep(trend, since, at));
    any_uncommitted |= row.back().text.find('*') != std::string::npos;
    table.Add(std::move(row));
  };
  for (const StepChange& step : trend.total.steps) {
    const auto night = [&](size_t point) { return trend.nights[trend.total.nights[point]]; };
    add("(all kernels)", step.at > 0 ? night(step.at - 1) : "", night(step.at), step,
        RemarkOnStep(step, trend.total_still_slower));
  }
  for (const TrendChange& change : table.Top(trend.changes, top)) {
    add(Describe(change.series), change.since, change.at, change.step, RemarkOnChange(change));
  }
  if (any_uncommitted) {
    table.footer +=
        table.footer.empty() ? "* with uncommitted edits" : "; * with uncommitted edits";
  }
  return table;
}

Figure SeriesFigure(std::string title, const TrendSeries& series, const Trend& trend) {
  Figure figure = {.title = std::move(title),
                   .caption = "No step.",
                   .x = {.names = trend.nights},
                   .y = {fmt::format("{} time, us", Name(trend.source))}};
  const Layer times = {.x = {series.nights.begin(), series.nights.end()}, .y = series.us};
  Layer levels = {Mark::kLine, Tone::kPlain};
  for (const StepChange& step : series.steps) {
    const size_t night = series.nights[step.at];
    const double at = night - 0.5;
    if (levels.x.empty()) levels.Add(times.x.front(), step.before);
    levels.Add(at, step.before);
    levels.Add(at, step.after);
    const Tone tone = step.ratio() > 1 ? Tone::kBad : Tone::kGood;
    figure.layers.push_back({Mark::kDashes, tone, "", {at, at}, {step.before, step.after}});
    figure.caption =
        fmt::format("The last step is {} at {}.", FormatChange(step.ratio()), trend.nights[night]);
  }
  if (!series.steps.empty()) levels.Add(times.x.back(), levels.y.back());
  figure.layers.insert(figure.layers.begin(), levels);
  figure.layers.push_back(times);
  return figure;
}

// A level line says nothing, and two points no more than the table of steps.
bool IsWorthAFigure(const TrendSeries& series) {
  const bool varies = std::ranges::adjacent_find(series.us, std::not_equal_to()) != series.us.end();
  return series.us.size() > 2 && varies;
}

void AddSeriesFigures(const Trend& trend, Document& document) {
  constexpr size_t kMostFigures = 6;
  // Where few series changed, steady ones fill the row.
  constexpr size_t kLeastFigures = 2;
  size_t figures = IsWorthAFigure(trend.total) ? 1 : 0;
  if (figures > 0) document.Add(SeriesFigure("All kernels", trend.total, trend));
  for (const SeriesKey& key : trend.NotableSeries()) {
    const auto found = trend.series.find(key);
    if (found == trend.series.end()) continue;  // a stored trend need not hold every series
    if (!IsWorthAFigure(found->second)) continue;
    if (figures++ >= (found->second.steps.empty() ? kLeastFigures : kMostFigures)) break;
    document.Add(SeriesFigure(KernelLabel(key.name, key.shapes, key.cache), found->second, trend));
  }
}

}  // namespace

Document TrendDocument(const Trend& trend, int64_t top) {
  Document document;
  for (const std::string& warning : trend.warnings) document.Add(Warning{warning});
  if (trend.source != TimeSource::kModel && trend.nights.size() < 2 * kShortestLevel) {
    document.Add(
        Warning{fmt::format("a step in measured times needs {} nights on each side; for fewer, use "
                            "`tilebench compare`",
                            kShortestLevel)});
  }
  document.BeginSection("Trends");
  AddSeriesFigures(trend, document);
  if (Table table = StepTable(trend, top); !table.empty()) {
    document.Add(std::move(table));
    document.Add(Gap{});
  }
  const size_t steps = trend.changes.size() + trend.total.steps.size();
  document.Add(
      Conclusion{.tone = trend.regressed() ? Tone::kBad : Tone::kGood,
                 .headline = trend.regressed() ? "A slowdown has lasted" : "No slowdown has lasted",
                 .line = fmt::format("steps: {}; series: {}; nights: {}; times are {}", steps,
                                     trend.series_count, trend.nights.size(), Name(trend.source))});
  return document;
}

}  // namespace tilebench::cli
