#include "tilebench/commands/fixed_cost/fixed_cost_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/kernel_cells.h"

namespace tilebench::cli {
namespace {

std::string ShareText(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

void PrintSweep(const FixedCostCase& swept, Console& console) {
  Table table({">block_dim", ">us", ">model us", ""}, 2);
  for (const SweptPoint& point : swept.points) {
    std::vector<std::string> marks;
    if (point.fitted) marks.emplace_back("fitted");
    if (&point == &swept.Usual()) marks.emplace_back("usual");
    if (&point == &swept.Best()) marks.emplace_back("best");
    if (point.programs != point.block_dim) {
      marks.push_back(fmt::format("{} programs", point.programs));
    }
    table.Add({std::to_string(point.block_dim), FormatUs(point.us),
               swept.fit ? FormatUs(swept.fit->model.PredictUs(point.wave())) : "",
               fmt::to_string(fmt::join(marks, ", "))});
  }
  console.Line(Printable(swept.name), Tone::kHeading);
  console.Print(table);
  console.Line();
}

std::vector<Table::Cell> FixedCostRow(const FixedCostCase& swept) {
  if (swept.failed()) {
    return {Abridged(swept.name, kCaseNameWidth), {Name(swept.status), Tone::kBad}};
  }
  const SweptPoint& usual = swept.Usual();
  const std::optional<double> predicted = swept.PredictedGain();
  return {Abridged(swept.name, kCaseNameWidth),
          Name(swept.status),
          std::to_string(swept.block_dim),
          FormatUs(usual.us),
          swept.fit ? FormatUs(swept.fit->model.fixed_us) : "-",
          swept.fit ? ShareText(swept.fit->model.FixedShare(usual.wave())) : "-",
          swept.fit ? ShareText(swept.fit->error) : "-",
          std::to_string(swept.Best().block_dim),
          ShareText(swept.SweptGain()),
          predicted ? ShareText(*predicted) : "-",
          std::string(1, swept.GainType() != 0 ? swept.GainType() : '-')};
}

void PrintSweepRemarks(const FixedCostCase& swept, Console& console) {
  const auto remark = [&](const std::string& text, Tone tone) {
    console.Line(Printable(swept.name + ": " + text), tone);
  };
  if (!swept.message.empty()) remark(swept.message, swept.failed() ? Tone::kBad : Tone::kDoubtful);
  if (swept.dropped.empty()) return;
  std::vector<int64_t> block_dims;
  block_dims.reserve(swept.dropped.size());
  for (const DroppedPoint& point : swept.dropped) block_dims.push_back(point.block_dim);
  remark(fmt::format("dropped block_dim {} (at {}: {})", fmt::join(block_dims, ", "), block_dims[0],
                     swept.dropped[0].reason),
         Tone::kPlain);
}

Table::Cell ScreenCell(const ScreenReading& reading) {
  if (!reading.value) return "n/a  ";
  return {fmt::format("{:.2f} {}", *reading.value, reading.fires ? '*' : ' '),
          reading.fires ? Tone::kDoubtful : Tone::kPlain};
}

}  // namespace

void PrintFixedCosts(const std::vector<FixedCostCase>& cases,
                     const std::vector<FixedCostChange>& changes, bool points, Console& console) {
  Table table({"case", "status", ">block_dim", ">us", ">fixed us", ">share", ">fit error", ">best",
               ">gain", ">predicted", "type"});
  for (const FixedCostCase& swept : cases) {
    if (points && !swept.failed()) PrintSweep(swept, console);
    table.Add(FixedCostRow(swept));
  }
  console.Print(table);
  console.Line(std::ranges::all_of(cases, &FixedCostCase::calibrated)
                   ? "Times are modelled and warm. The fixed cost is per program."
                   : "Times are modelled and warm, some on uncalibrated devices. The fixed cost is "
                     "per program.");
  for (const FixedCostCase& swept : cases) PrintSweepRemarks(swept, console);
  for (size_t i = 0; i < changes.size(); ++i) {
    console.Line(fmt::format("{}: {}: {}", Printable(cases[i].name), Name(changes[i].verdict),
                             changes[i].message),
                 changes[i].regressed() ? Tone::kBad : Tone::kPlain);
  }
}

void PrintScreens(const FixedCostScreens& screens, bool all, Console& console) {
  Table table({"kernel", "inputs", ">count", ">total us", ">block_dim", ">D2 programs/core",
               ">D1 scalar/vector", ">D3 idle share", ""});
  for (const ScreenedKernel& kernel : screens.kernels) {
    if (!kernel.suspect() && !all) break;
    table.Add({Abridged(kernel.name, kKernelNameWidth), Abridged(kernel.shapes, kShapesWidth),
               std::to_string(kernel.times.count), FormatUs(kernel.times.total_us),
               std::to_string(kernel.times.block_dim), ScreenCell(kernel.programs_per_core),
               ScreenCell(kernel.scalar_over_vector), ScreenCell(kernel.idle_share),
               kernel.suspect() ? "suspect" : ""});
  }
  if (!table.empty()) console.Print(table);
  const int64_t suspects = std::ranges::count_if(screens.kernels, &ScreenedKernel::suspect);
  console.Line(fmt::format("Suspects: {} of {} kernels. {}", suspects, screens.kernels.size(),
                           suspects > 0
                               ? "Only timing one with fewer programs can confirm it."
                               : "None has many programs a core; --all shows the readings."));
  PrintNotes(screens.notes, console);
}

}  // namespace tilebench::cli
