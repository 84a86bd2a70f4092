#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tilebench/commands/report/detail/fields.h"
#include "tilebench/commands/report/detail/sections.h"
#include "tilebench/times/records/pipes.h"

namespace tilebench::report {
namespace {

constexpr size_t kMostPipeRows = 16;

// Of those with pipe counters: each type's longest, then each type's next, and so on.
std::vector<JsonField> LongestOfEachType(const std::vector<JsonField>& all_kernels) {
  std::map<std::string, int64_t> seen;
  std::multimap<int64_t, JsonField> by_rank;
  for (const JsonField& kernel : all_kernels) {
    if (!Holds(kernel, "pipes_us") || NumberAt(kernel, "mean_us").value_or(0) <= 0) continue;
    by_rank.emplace(seen[TextAt(kernel, "type")]++, kernel);
  }
  std::vector<JsonField> kernels;
  for (const auto& [rank, kernel] : by_rank) {
    if (kernels.size() < kMostPipeRows) kernels.push_back(kernel);
  }
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const JsonField& kernel) { return NumberAt(kernel, "total_us"); });
  return kernels;
}

// A modelled kernel goes by its case's name, with its type if the case launches others too.
std::string LabelOfKernel(const JsonField& kernel, const std::vector<JsonField>& all_kernels) {
  const std::string name = TextAt(kernel, "case");
  if (name.empty()) return RowLabel(kernel, /*with_shapes=*/true);
  const auto of_this_case = std::ranges::count(
      all_kernels, name, [](const JsonField& other) { return TextAt(other, "case"); });
  return of_this_case > 1 ? name + ": " + TextAt(kernel, "type") : name;
}

}  // namespace

void AddPipeUse(const JsonField& summary, Page& page) {
  const std::vector<JsonField> all_kernels = summary["shapes"].Items();
  const std::vector<JsonField> kernels = LongestOfEachType(all_kernels);
  Figure figure = {
      .title = "Each pipe's busy time, as a share of the launch",
      .caption = "The longest of each type. aic is a cube core, and aiv a vector or DSP core.",
      .wide = true};
  for (const ProfiledPipe pipe : kProfiledPipes) {
    const auto uses = [&](const JsonField& kernel) {
      return kernel["pipes_us"].Has(ColumnStem(pipe));
    };
    if (std::ranges::any_of(kernels, uses)) figure.x.names.emplace_back(ColumnStem(pipe));
  }
  if (figure.x.names.empty()) return;

  Layer& cells = figure.layers.emplace_back(Layer{.mark = Mark::kCells});
  cells.Add(figure.x.names.size(), kernels.size());
  for (const JsonField& kernel : kernels) {
    figure.y.names.push_back(LabelOfKernel(kernel, all_kernels));
    for (const std::string& pipe : figure.x.names) {
      const double share =
          NumberAt(kernel["pipes_us"], pipe).value_or(0) / kernel["mean_us"].AsNumber();
      cells.shade.push_back(share);
      cells.texts.push_back(share > 0 ? fmt::format("{:.0f}%", 100 * share) : "");
    }
  }
  page.AddSection("Pipe use").figures.push_back(std::move(figure));
}

void AddSummary(const JsonField& summary, Page& page) {
  page.OfferVerdict({.headline = "Where the time goes",
                     .reason = fmt::format("Times are {}.", TextAt(summary, "source")),
                     .tiles = {{UsAt(summary, "total_us") + " us", "in all"},
                               {std::to_string(summary["launches"].AsInt()), "launches"}},
                     .notes = TextsAt(summary, "notes"),
                     .facts = {{"profile", TextAt(summary, "profile")}}});
  Table& table = page.AddSection("Time by type").table;
  table.headings = {"Type", ">Launches", ">Total us", ">Share", "Bound by"};
  const double total_us = summary["total_us"].AsNumber();
  for (const JsonField& type : summary["types"].Items()) {
    table.rows.push_back(
        {type["type"].AsString(), std::to_string(type["count"].AsInt()), UsAt(type, "total_us"),
         total_us > 0 ? fmt::format("{:.1f}%", 100 * type["total_us"].AsNumber() / total_us) : "",
         TextAt(type, "bound")});
  }
  AddPipeUse(summary, page);
}

}  // namespace tilebench::report
