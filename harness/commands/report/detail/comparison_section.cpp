#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tilebench/commands/report/detail/fields.h"
#include "tilebench/commands/report/detail/sections.h"

namespace tilebench::report {
namespace {

constexpr size_t kMostIntervals = 20;

bool IsOfKernels(const JsonField& comparison) { return TextAt(comparison, "source") != "modelled"; }

std::string ProfilesOfSide(const JsonField& side) {
  return fmt::to_string(fmt::join(TextsAt(side, "profiles"), ", "));
}

double PercentAt(const JsonField& row, std::string_view key) {
  return 100 * (row[key].AsNumber() - 1);
}

}  // namespace

void AddComparisonVerdict(const JsonField& comparison, Page& page) {
  const std::string word = comparison["verdict"].AsString();
  Verdict verdict = {
      .tone = ToneOfWord(word),
      .headline = "B against A: " + word,
      .reason = TextAt(comparison, "reason"),
      .tiles = {{UsAt(comparison, "a_us") + " us", "A, " + TextAt(comparison, "source")},
                {UsAt(comparison, "b_us") + " us", "B, " + TextAt(comparison, "source")}},
      .facts = {{"A", ProfilesOfSide(comparison["a"])}, {"B", ProfilesOfSide(comparison["b"])}}};
  if (Holds(comparison, "ratio")) {
    verdict.tiles.push_back({ChangeAt(comparison, "ratio"), "in all", verdict.tone});
  }
  for (const JsonField& cause : ItemsAt(comparison, "causes")) {
    verdict.notes.push_back(cause["id"].AsString() + ": " + cause["message"].AsString());
  }
  for (const JsonField& expected : ItemsAt(comparison, "expectations")) {
    if (!expected["holds"].AsBool()) {
      verdict.notes.push_back("Not as expected: " + TextAt(expected, "message"));
    }
  }
  for (const std::string& note : TextsAt(comparison, "notes")) verdict.notes.push_back(note);
  page.OfferVerdict(std::move(verdict));

  Table& table = page.AddSection("What changed").table;
  table.headings = {"Name", "Verdict", ">A us", ">B us", ">Change", "Why"};
  for (const JsonField& row : comparison["rows"].Items()) {
    table.rows.push_back({RowLabel(row, IsOfKernels(comparison)), Badge(row["verdict"].AsString()),
                          UsAt(row, "a_us"), UsAt(row, "b_us"), ChangeAt(row, "ratio"),
                          MessageAt(row, "explanation")});
  }
}

void AddComparisonFigure(const JsonField& comparison, Page& page) {
  std::vector<JsonField> rows = comparison["rows"].Items();
  std::erase_if(rows, [](const JsonField& row) { return NumberAt(row, "ratio").value_or(1) == 1; });
  if (rows.empty()) return;
  const double threshold = 100 * comparison["threshold"].AsNumber();
  const size_t shown = std::min(rows.size(), kMostIntervals);
  Figure figure = {
      .title = "Change in time, from A or the baseline",
      .caption = fmt::format(
          "{} of the {} rows that moved. Dashes mark the threshold. {}", shown, rows.size(),
          IsOfKernels(comparison) ? "Whiskers are 95% intervals."
                                  : "Modelled times are exact, and have no interval."),
      .x = {"change, %"},
      .wide = true};
  for (const double edge : {-threshold, threshold}) {
    figure.layers.push_back({Mark::kDashes, Tone::kPlain, "", {edge, edge}, {-0.5, shown - 0.5}});
  }
  std::map<std::string, std::pair<Layer, Layer>> by_verdict;
  for (size_t i = 0; i < shown; ++i) {
    const JsonField& row = rows[i];
    figure.y.names.push_back(RowLabel(row, IsOfKernels(comparison)));
    const std::string verdict = VerdictWord(row);
    auto& [whiskers, points] = by_verdict[verdict];
    whiskers.mark = Mark::kWhiskers;
    whiskers.tone = points.tone = ToneOfWord(verdict);
    points.label = Spaced(verdict);
    points.Add(PercentAt(row, "ratio"), i);
    if (!Holds(row, "ratio_low") || !Holds(row, "ratio_high")) continue;
    whiskers.Add(PercentAt(row, "ratio_low"), i);
    whiskers.end.push_back(PercentAt(row, "ratio_high"));
  }
  for (const auto& [verdict, layers] : by_verdict) {
    figure.layers.insert(figure.layers.end(), {layers.first, layers.second});
  }
  page.AddSection("A/B").figures.push_back(std::move(figure));
}

}  // namespace tilebench::report
