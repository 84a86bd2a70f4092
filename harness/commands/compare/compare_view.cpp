#include "tilebench/commands/compare/compare_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/analysis/trend.h"

namespace tilebench::cli {
namespace {

Tone ToneOfChange(TimingVerdict verdict) {
  if (verdict == TimingVerdict::kRegression) return Tone::kBad;
  if (verdict == TimingVerdict::kImprovement) return Tone::kGood;
  return verdict == TimingVerdict::kUnresolved ? Tone::kDoubtful : Tone::kPlain;
}

// Of a list such as "4,512;512". A kernel may have dozens, which would swamp a table.
std::string FirstTensors(const std::string& list) {
  constexpr int kShownTensors = 4;
  size_t end = 0;
  for (int shown = 0; shown < kShownTensors; ++shown) {
    end = list.find(';', end);
    if (end == std::string::npos) return list;
    ++end;
  }
  return list.substr(0, end) + "...";
}

// "20", or "20 -> 24"
std::string FormatCounts(double a, double b) {
  return a == b ? fmt::format("{:.8g}", a) : fmt::format("{:.8g} -> {:.8g}", a, b);
}

// FormatUs; or "-" for a side that has no launch.
std::string FormatSideUs(double count, double us) { return count > 0 ? FormatUs(us) : "-"; }

// A changed device model may be the cause of any verdict.
Tone ToneOfRow(const ComparedRow& row) {
  return row.device_model_changed ? Tone::kDoubtful : ToneOfChange(row.verdict);
}

// The rank stays in sight however long the name is.
Cell NameOnRank(const std::string& name, size_t width, int32_t rank) {
  Cell cell = Abridged(name, width);
  if (rank == kNoRank) return cell;
  cell.narrow = OnRank(cell.on_terminal(), rank);
  cell.text = OnRank(cell.text, rank);
  return cell;
}

Table ComparedRows(const ProfileComparison& comparison, int64_t top, const ArmNames& arms) {
  const bool kernels = comparison.source == TimeSource::kChip;
  Table table({kernels ? "kernel" : "case", kernels ? "inputs" : "cache", ">launches",
               '>' + arms.a + " us", '>' + arms.b + " us", "change", "verdict", ""});
  for (const ComparedRow& row : table.Top(comparison.rows, top)) {
    Cell inputs = kernels ? InputsCell(row.shapes, row.dtypes) : "";
    if (row.cache != CacheState::kUnknown) {
      inputs.text = fmt::format("{} {}", Name(row.cache), inputs.text);
      inputs.narrow = fmt::format("{} {}", Name(row.cache), inputs.narrow);
    }
    table.Add({NameOnRank(row.name, kernels ? kKernelNameWidth : kCaseNameWidth, row.rank), inputs,
               FormatCounts(row.a.count, row.b.count), FormatSideUs(row.a.count, row.a.total_us),
               FormatSideUs(row.b.count, row.b.total_us), FormatRatio(row.ratio),
               Cell(Name(row.verdict), ToneOfRow(row)), row.explanation});
  }
  return table;
}

Table ComparedGroups(const std::string& heading, const std::vector<ComparedType>& groups,
                     int64_t top, const ArmNames& arms) {
  Table table(
      {heading, ">launches", '>' + arms.a + " us", '>' + arms.b + " us", "change", "verdict"});
  for (const ComparedType& type : table.Top(groups, top)) {
    table.Add({type.type.empty() ? Cell(std::to_string(type.rank))
                                 : NameOnRank(type.type, kKernelNameWidth, type.rank),
               FormatCounts(type.a_count, type.b_count), FormatSideUs(type.a_count, type.a_us),
               FormatSideUs(type.b_count, type.b_us), FormatRatio(type.ratio),
               Cell(Name(type.verdict), ToneOfChange(type.verdict))});
  }
  return table;
}

void AddChangeFigure(const ProfileComparison& comparison, const ArmNames& arms,
                     Document& document) {
  constexpr size_t kMostIntervals = 20;
  std::vector<const ComparedRow*> moved;
  for (const ComparedRow& row : comparison.rows) {
    if (row.ratio && row.ratio->value != 1) moved.push_back(&row);
  }
  constexpr size_t kLeastRows = 3;  // the table says as much of one case, warm and cold
  if (moved.size() < kLeastRows) return;
  const bool exact = comparison.source == TimeSource::kModel;
  const size_t shown = std::min(moved.size(), kMostIntervals);
  Figure figure = {
      .title = fmt::format("Change in time, from {} to {}", arms.a, arms.b),
      .caption = fmt::format("{} of the {} rows that moved. Dashes mark the threshold. {}", shown,
                             moved.size(),
                             exact ? "Modelled times are exact, and have no interval."
                                   : "Whiskers are 95% intervals."),
      .x = {"change, %"},
      .wide = true};
  for (const double edge : {-100 * comparison.threshold, 100 * comparison.threshold}) {
    figure.layers.push_back({Mark::kDashes, Tone::kPlain, "", {edge, edge}, {-0.5, shown - 0.5}});
  }
  std::map<std::string, std::pair<Layer, Layer>> by_verdict;
  for (size_t i = 0; i < shown; ++i) {
    const ComparedRow& row = *moved[i];
    figure.y.names.push_back(LabelOfComparedRow(row, comparison));
    const std::string label(row.device_model_changed ? "device model changed" : Name(row.verdict));
    auto& [whiskers, points] = by_verdict[label];
    whiskers.mark = Mark::kWhiskers;
    whiskers.tone = points.tone = ToneOfRow(row);
    points.label = label;
    points.Add(100 * (row.ratio->value - 1), i);
    whiskers.Add(100 * (row.ratio->low - 1), i);
    whiskers.end.push_back(100 * (row.ratio->high - 1));
  }
  for (const auto& [label, layers] : by_verdict) {
    figure.layers.insert(figure.layers.end(), {layers.first, layers.second});
  }
  document.Add(std::move(figure));
}

// A wrong kernel's speed is no news, unless another case is slower as well.
bool IsDecidedByFailure(const ProfileComparison& comparison) {
  return comparison.verdict == TimingVerdict::kUnresolved &&
         comparison.reason.starts_with("Failed in ");
}

Conclusion ConclusionOfComparison(const ProfileComparison& comparison) {
  Conclusion conclusion = {ToneOfChange(comparison.verdict),
                           fmt::format("B against A: {}", Name(comparison.verdict)),
                           fmt::format("{}: {}", Name(comparison.verdict), comparison.reason)};
  for (const auto& [side, totals] : {std::pair{"A", &comparison.a}, {"B", &comparison.b}}) {
    conclusion.tiles.push_back(
        {FormatUs(totals->compared_us.value_or(totals->us)) + " us",
         fmt::format("{}, {}, {:.8g} launch{}", side, Name(comparison.source), totals->launches,
                     totals->launches == 1 ? "" : "es")});
    const std::string origins = fmt::to_string(fmt::join(totals->origins, ", "));
    if (origins != side) conclusion.facts.emplace_back(side, origins);  // an arm has no other name
  }
  if (comparison.ratio) {
    conclusion.tiles.push_back({FormatChange(comparison.ratio->value), "in all", conclusion.tone});
  }
  if (IsDecidedByFailure(comparison)) conclusion.line = comparison.reason;
  if (IsDecidedByFailure(comparison) || !comparison.failed_cases.empty()) {
    conclusion.tone = Tone::kBad;
    conclusion.headline = "B against A: failed";
    conclusion.tiles.clear();
  }
  return conclusion;
}

}  // namespace

Document ComparisonDocument(const ProfileComparison& comparison, int64_t top,
                            const ArmNames& arms) {
  Document document;
  document.BeginSection("A/B");
  if (!comparison.rows.empty()) {
    document.Add(ComparedRows(comparison, top, arms));
    document.Add(Gap{});
  }
  AddChangeFigure(comparison, arms, document);
  const auto is_a_type = [](const ComparedRow& row) {
    return row.name == row.type && row.shapes.empty();
  };
  const bool rows_are_types =
      comparison.source == TimeSource::kChip && std::ranges::all_of(comparison.rows, is_a_type) &&
      std::ranges::count(comparison.types, TimingVerdict::kRegression, &ComparedType::verdict) == 0;
  if (comparison.types.size() > 1 && !rows_are_types) {
    document.Add(ComparedGroups("type", comparison.types, top, arms));
    document.Add(Gap{});
  }
  if (!comparison.ranks.empty()) {
    document.Add(ComparedGroups("rank", comparison.ranks, top, arms));
    document.Add(Gap{});
  }
  AddPipeChanges(comparison, arms, document);
  document.BeginOpening();
  for (const std::string& note : comparison.notes) document.Add(Note{"note: " + note});
  for (const RootCause& cause : comparison.causes) {
    document.Add(Note{cause.id + ": " + cause.message, Tone::kDoubtful});
  }
  for (const CheckedExpectation& checked : comparison.expectations) {
    document.Add(checked.holds ? Note{"as expected: " + checked.message}
                               : Note{"NOT as expected: " + checked.message, Tone::kBad});
  }
  if (!IsDecidedByFailure(comparison) && comparison.a.launches + comparison.b.launches > 0) {
    document.Add(Paragraph{FormatTotals(comparison)});
  }
  document.Add(ConclusionOfComparison(comparison));
  return document;
}

Cell InputsCell(const std::string& shapes, const std::string& dtypes) {
  Cell cell = FirstTensors(shapes) + ' ' + FirstTensors(dtypes);
  cell.narrow =
      Abridged(shapes, kShapesWidth).on_terminal() + ' ' + dtypes.substr(0, dtypes.find(';'));
  return cell;
}

std::string KernelLabel(const std::string& name, std::string shapes, CacheState cache,
                        const std::string& dtypes) {
  constexpr size_t kMostShapeBytes = 48;  // a list of tensors may run to thousands
  if (shapes.size() > kMostShapeBytes) shapes.replace(kMostShapeBytes, std::string::npos, "...");
  if (!dtypes.empty()) shapes += ' ' + dtypes.substr(0, dtypes.find(';'));
  if (cache != CacheState::kCold) cache = CacheState::kUnknown;
  return Describe(SeriesKey{.name = name, .shapes = std::move(shapes), .cache = cache});
}

std::string LabelOfComparedRow(const ComparedRow& row, const ProfileComparison& comparison) {
  const std::string name = OnRank(row.name, row.rank);
  if (comparison.source == TimeSource::kModel) return KernelLabel(name, "", row.cache);
  return KernelLabel(name, row.shapes, row.cache, row.dtypes);
}

void ComparisonOptions::Declare(Options& options) {
  DeclareThreshold(options, compare.threshold);
  DeclareExpectedLaunches(options, compare.expected);
  options.Parsed(
      "--fused KERNEL[=SITES]",
      [this](const std::string& text) { compare.fused.push_back(ParseFusedKernel(text)); },
      "B's new kernel, and how many launches of it to expect, in all or as SITES/step",
      Options::Arity::kMany);
  options
      .Choice("--fail-on", fail_on, {"regression", "unresolved"},
              "The mildest verdict that exits with 1")
      .ShowDefault();
  options.Choice("--format", format, {"text", "markdown", "csv"}, "How to print").ShowDefault();
  DeclareTopRows(options, top);
}

void ComparisonOptions::Print(const ProfileComparison& comparison, const Document& document,
                              Console& console) const {
  if (format == "markdown") return console.Raw(FormatMarkdown(document));
  if (format == "csv") return console.Raw(FormatCsv(comparison));
  console.Print(document);
}

bool ComparisonOptions::Fails(const ProfileComparison& comparison) const {
  return comparison.failed() ||
         (fail_on == "unresolved" && comparison.verdict == TimingVerdict::kUnresolved);
}

}  // namespace tilebench::cli
