#include <fmt/core.h>

#include "tilebench/commands/report/detail/fields.h"
#include "tilebench/commands/report/detail/sections.h"

namespace tilebench::report {
namespace {

std::string UlpLabel(double ulp) {
  if (ulp >= 0x1p20) return fmt::format("{:g}M", ulp / 0x1p20);
  return ulp >= 0x1p10 ? fmt::format("{:g}K", ulp / 0x1p10) : fmt::format("{:g}", ulp);
}

Figure ErrorHistogram(const JsonField& output) {
  Figure figure = {.title = "Error histogram of " + TextAt(output, "output"),
                   .caption = "Elements by their distance from the reference.",
                   .x = {"error, in units in the last place, up to"},
                   .y = {"elements", true},
                   .layers = {{Mark::kColumns}}};
  for (const JsonField& bin : output["histogram"].Items()) {
    const std::optional<double> limit = NumberAt(bin, "up_to_ulp");
    const double count = bin["count"].AsNumber();
    if (count > 0) figure.layers[0].Add(figure.x.names.size(), count);
    figure.x.names.push_back(limit ? UlpLabel(*limit) : "more");
  }
  return figure;
}

Figure ErrorMapFigure(const JsonField& output) {
  const JsonField map = output["error_map"];
  Layer cells = {Mark::kCells, Tone::kBad, "wrong share"};
  const int64_t columns = map["columns"].AsInt(0, INT32_MAX);
  const int64_t rows = map["rows"].AsInt(0, INT32_MAX);
  for (const JsonField& share : map["wrong_share"].Items()) cells.shade.push_back(share.AsNumber());
  if (std::ssize(cells.shade) != rows * columns) map["wrong_share"].Fail("does not fill the map");
  if (!cells.shade.empty()) cells.Add(columns, rows);
  return {.title = "Error map of " + TextAt(output, "output"),
          .caption = fmt::format("The output as a matrix, in cells of {} by {} elements.",
                                 map["rows_per_cell"].AsInt(), map["columns_per_cell"].AsInt()),
          .x = {"column of cells"},
          .y = {"row of cells"},
          .layers = {cells}};
}

void AddOutput(const JsonField& output, Section& section) {
  if (!Holds(output, "histogram")) return;
  const auto add_row = [&](const std::string& what, const std::string& text) {
    if (!text.empty()) section.table.rows.push_back({TextAt(output, "output") + ": " + what, text});
  };
  add_row(Spaced(TextAt(output, "cause")), TextAt(output, "message"));
  add_row("advice", TextAt(output, "advice"));
  for (const JsonField& other : ItemsAt(output, "others")) {
    add_row("also " + Spaced(TextAt(other, "cause")), TextAt(other, "message"));
  }
  for (const JsonField& where : ItemsAt(output, "where")) {
    add_row("where", TextAt(where, "message"));
  }
  add_row("standard " + TextAt(output["verdict"], "standard"),
          TextAt(output["verdict"], "message"));
  section.figures.push_back(ErrorHistogram(output));
  section.figures.push_back(ErrorMapFigure(output));
}

}  // namespace

void AddTriage(const JsonField& triage, Page& page) {
  const std::string cause = triage["cause"].AsString();
  const std::string name = TextAt(triage, "case");
  Verdict verdict = {
      .tone = ToneOfWord(cause),
      .headline = cause == "none" ? "The output is sound" : "The output is wrong: " + Spaced(cause),
      .reason = TextAt(triage, "message"),
      .notes = TextsAt(triage, "notices"),
      .facts = {{"case", name}, {"output", TextAt(triage, "source")}}};
  if (Holds(triage, "elements")) {
    verdict.tiles = {{std::to_string(triage["wrong"].AsInt()), "wrong", verdict.tone},
                     {std::to_string(triage["elements"].AsInt()), "elements"}};
  }
  page.OfferVerdict(std::move(verdict));

  Section& section = page.AddSection(name.empty() ? "Errors" : "Errors of " + name);
  section.table.headings = {"Finding", ""};
  AddOutput(triage, section);
  for (const JsonField& output : ItemsAt(triage, "other_outputs")) AddOutput(output, section);
  for (const JsonField& finding : ItemsAt(triage, "findings")) {
    section.table.rows.push_back({Spaced(TextAt(finding, "kind")), TextAt(finding, "message")});
  }
}

}  // namespace tilebench::report
