#include "tilebench/commands/fixed_cost/fixed_cost_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "tilebench/base/text.h"

namespace tilebench::cli {
namespace {

std::string ShareText(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

void AddSweep(const FixedCostCase& swept, Document& document) {
  Table table({">block_dim", ">us", ">model us", ""});
  for (const SweptPoint& point : swept.points) {
    std::vector<std::string> marks;
    if (point.fitted) marks.emplace_back("fitted");
    if (&point == &swept.Usual()) marks.emplace_back("usual");
    if (&point == &swept.Best()) marks.emplace_back("best");
    if (point.programs != point.block_dim) {
      marks.push_back(fmt::format("{} programs", point.programs));
    }
    table.Add({std::to_string(point.block_dim), FormatUs(point.us),
               point.model_us ? FormatUs(*point.model_us) : "",
               fmt::to_string(fmt::join(marks, ", "))});
  }
  document.Add(Heading{swept.name});
  document.Add(std::move(table), 2);
  document.Add(Gap{});
}

std::vector<Cell> FixedCostRow(const FixedCostCase& swept) {
  if (swept.failed()) {
    return {Abridged(swept.name, kCaseNameWidth), {Name(swept.status), Tone::kBad}};
  }
  const std::optional<double> predicted = swept.PredictedGain();
  return {Abridged(swept.name, kCaseNameWidth),
          // A night's sweep checks no values, which says nothing against a case that passed.
          swept.status == CaseStatus::kUnverified ? "timed" : Name(swept.status),
          std::to_string(swept.block_dim), FormatUs(swept.Usual().us), FormatUs(swept.startup_us),
          FormatUs(swept.drain_us), swept.fit ? FormatUs(swept.fit->model.fixed_us) : "-",
          swept.fit ? ShareText(swept.fit->fixed_share) : "-",
          swept.fit ? ShareText(swept.fit->error) : "-", std::to_string(swept.Best().block_dim),
          ShareText(swept.SweptGain()), predicted ? ShareText(*predicted) : "-",
          std::string(1, swept.GainType() != 0 ? swept.GainType() : '-')};
}

void AddSweepRemarks(const FixedCostCase& swept, Document& document) {
  const auto remark = [&](const std::string& text, Tone tone) {
    document.Add(Note{swept.name + ": " + text, tone});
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

Cell ScreenCell(const ScreenReading& reading) {
  if (!reading.value) return "n/a  ";
  return {fmt::format("{:.2f} {}", *reading.value, reading.fires ? '*' : ' '),
          reading.fires ? Tone::kDoubtful : Tone::kPlain};
}

// A changed device model may be the cause of a rise.
bool CostRose(const FixedCostChange& change) {
  return change.regressed() && !change.device_model_changed;
}

// Takes a case with a fit.
Figure SweepFigure(const FixedCostCase& swept, const FixedCostChange& change) {
  Layer fit = {Mark::kLine, Tone::kPlain, "wave model"};
  Layer fitted = {.label = "fitted"};
  Layer others = {Mark::kRings, Tone::kPlain, "not fitted"};
  if (CostRose(change)) fitted.tone = Tone::kBad;
  for (const SweptPoint& point : swept.points) {
    (point.fitted ? fitted : others).Add(point.programs, point.us);
    fit.Add(point.programs, *point.model_us);
  }
  std::string caption = FormatUs(swept.fit->model.fixed_us) + " us a program";
  if (change.baseline) {
    caption += fmt::format(", against {} us in the baseline", FormatUs(change.baseline->fixed_us));
  }
  return {.title = swept.name,
          .caption = caption + '.',
          .x = {"programs", true},
          .y = {"modelled warm time, us"},
          .layers = {fit, fitted, others}};
}

// Costs that rose come first, then the largest shares.
void AddSweepFigures(const std::vector<FixedCostCase>& cases, std::vector<FixedCostChange> changes,
                     Document& document) {
  constexpr size_t kMostSweeps = 4;
  changes.resize(cases.size());
  std::vector<size_t> fitted;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].fit) fitted.push_back(i);
  }
  std::ranges::stable_sort(fitted, std::greater(), [&](size_t i) {
    return std::pair(CostRose(changes[i]), cases[i].fit->fixed_share);
  });
  fitted.resize(std::min(fitted.size(), kMostSweeps));
  for (const size_t i : fitted) document.Add(SweepFigure(cases[i], changes[i]));
}

}  // namespace

Document FixedCostDocument(const FixedCostReport& report, bool points) {
  const auto& [cases, changes] = report;
  Document document;
  const auto failed = std::ranges::count_if(cases, &FixedCostCase::failed);
  const auto risen = std::ranges::count_if(changes, CostRose);
  document.Add(Conclusion{.tone = failed + risen > 0 ? Tone::kBad : Tone::kPlain,
                          .headline = "Fixed cost per program",
                          .tiles = {{std::to_string(cases.size()), "cases"},
                                    {std::to_string(failed), "failed"},
                                    {std::to_string(risen), "cost more than in a baseline"}}});
  if (cases.empty()) return document;
  document.BeginSection("Fixed cost");
  AddSweepFigures(cases, changes, document);
  Table table({"case", "status", ">block_dim", ">us", ">start-up us", ">drain us", ">fixed us",
               ">share", ">fit error", ">best", ">gain", ">predicted", "type",
               changes.empty() ? "" : "+>baseline start-up us"});
  for (size_t i = 0; i < cases.size(); ++i) {
    if (points && !cases[i].failed()) AddSweep(cases[i], document);
    table.Add(FixedCostRow(cases[i]));
    if (!changes.empty() && changes[i].baseline) {
      table.rows.back().back() = FormatUs(changes[i].baseline->startup_us);
    }
  }
  document.Add(std::move(table));
  const bool calibrated = std::ranges::all_of(cases, &FixedCostCase::calibrated);
  document.Add(Paragraph{fmt::format(
      "Times are modelled and warm{}. Start-up, drain and the fitted fixed cost are per program.",
      calibrated ? "" : ", some on uncalibrated devices")});
  for (const FixedCostCase& swept : cases) AddSweepRemarks(swept, document);
  for (size_t i = 0; i < changes.size(); ++i) {
    const FixedCostChange& change = changes[i];
    document.BeginSection(CostRose(change) ? kRisenCostsSection : "Fixed cost",
                          CostRose(change) ? SectionRank::kUrgent : SectionRank::kUsual);
    document.Add(
        Note{fmt::format("{}: {}: {}", cases[i].name, Name(change.verdict), change.message),
             change.regressed() ? Tone::kBad : Tone::kPlain});
  }
  return document;
}

Document ScreensDocument(const FixedCostScreens& screens, bool all) {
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
  Document document;
  if (!table.empty()) document.Add(std::move(table));
  const int64_t suspects = std::ranges::count_if(screens.kernels, &ScreenedKernel::suspect);
  document.Add(Paragraph{
      fmt::format("Suspects: {} of {} kernels. {}", suspects, screens.kernels.size(),
                  suspects > 0 ? "Only timing one with fewer programs can confirm it."
                               : "None has many programs a core; --all shows the readings.")});
  document.AddNotes(screens.notes);
  return document;
}

}  // namespace tilebench::cli
