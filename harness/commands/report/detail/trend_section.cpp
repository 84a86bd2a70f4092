#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/commands/report/detail/fields.h"
#include "tilebench/commands/report/detail/sections.h"

namespace tilebench::report {
namespace {

constexpr size_t kMostTrendFigures = 6;
// Where few series changed, steady ones fill the row.
constexpr size_t kLeastTrendFigures = 2;

Figure SeriesFigure(std::string title, const JsonField& series, const JsonField& trend) {
  const std::vector<std::string> nights = TextsAt(trend, "nights");
  Figure figure = {.title = std::move(title),
                   .x = {.names = nights},
                   .y = {TextAt(trend, "source") + " time, us"}};
  Layer times;
  for (double night = 0; const JsonField& us : series["us"].Items()) {
    if (!us.json().is_null()) times.Add(night, us.AsNumber());
    ++night;
  }
  if (times.x.empty()) return figure;

  Layer levels = {Mark::kLine, Tone::kPlain};
  const std::vector<JsonField> steps = series["steps"].Items();
  for (const JsonField& step : steps) {
    const double at = std::ranges::find(nights, step["at"].AsString()) - nights.begin() - 0.5;
    const double before = step["before_us"].AsNumber();
    const double after = step["after_us"].AsNumber();
    if (levels.x.empty()) levels.Add(times.x.front(), before);
    levels.Add(at, before);
    levels.Add(at, after);
    figure.layers.push_back(
        {Mark::kDashes, after > before ? Tone::kBad : Tone::kGood, "", {at, at}, {before, after}});
    figure.caption =
        fmt::format("The last step is {} at {}.", ChangeAt(step, "ratio"), step["at"].AsString());
  }
  if (steps.empty()) {
    figure.caption = "No step.";
  } else {
    levels.Add(times.x.back(), levels.y.back());
  }
  figure.layers.insert(figure.layers.begin(), levels);
  figure.layers.push_back(times);
  return figure;
}

Cell StandingOf(const JsonField& change) {
  if (change["device_model_changed"].AsBool()) return Badge("device_model_changed");
  if (change["ratio"].AsNumber() < 1) return {"faster", Tone::kGood};
  return change["stands"].AsBool() ? Cell("still slower", Tone::kBad)
                                   : Cell("undone", Tone::kPlain);
}

}  // namespace

void AddTrend(const JsonField& trend, Page& page) {
  const std::vector<JsonField> changes = trend["changes"].Items();
  const size_t nights = trend["nights"].Items().size();
  const bool regressed = trend["regressed"].AsBool();
  page.OfferVerdict({.tone = regressed ? Tone::kBad : Tone::kGood,
                     .headline = regressed ? "A slowdown has lasted" : "No slowdown has lasted",
                     .reason = fmt::format("Times are {}.", TextAt(trend, "source")),
                     .tiles = {{std::to_string(changes.size()), "steps"},
                               {std::to_string(trend["series_count"].AsInt()), "series"},
                               {std::to_string(nights), "nights"}},
                     .notes = TextsAt(trend, "warnings")});
  if (nights < 2) return;

  Table& steps = page.AddSection("Steps").table;
  Section& section = page.AddSection("Trends");
  if (Holds(trend, "total")) {
    section.figures.push_back(SeriesFigure("All kernels", trend["total"], trend));
  }
  for (const JsonField& series : trend["series"].Items()) {
    const bool steady = series["steps"].Items().empty();
    if (section.figures.size() >= (steady ? kLeastTrendFigures : kMostTrendFigures)) break;
    section.figures.push_back(SeriesFigure(RowLabel(series, /*with_shapes=*/true), series, trend));
  }
  steps.headings = {"Name", "Step", ">Before us", ">After us", ">Change", "At"};
  for (const JsonField& change : changes) {
    steps.rows.push_back({RowLabel(change, /*with_shapes=*/true), StandingOf(change),
                          UsAt(change, "before_us"), UsAt(change, "after_us"),
                          ChangeAt(change, "ratio"), change["at"].AsString()});
  }
}

}  // namespace tilebench::report
