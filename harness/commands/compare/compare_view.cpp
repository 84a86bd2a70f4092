#include "tilebench/commands/compare/compare_view.h"

#include <fmt/core.h>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/kernel_cells.h"
#include "tilebench/times/analysis/compare_text.h"

namespace tilebench::cli {
namespace {

Tone ToneOfChange(TimingVerdict verdict) {
  if (verdict == TimingVerdict::kRegression) return Tone::kBad;
  if (verdict == TimingVerdict::kImprovement) return Tone::kGood;
  return verdict == TimingVerdict::kUnresolved ? Tone::kDoubtful : Tone::kPlain;
}

void PrintComparedRows(const ProfileComparison& comparison, int64_t top, Console& console) {
  const bool kernels = comparison.source == TimeSource::kChip;
  Table table({kernels ? "kernel" : "case", kernels ? "inputs" : "cache", ">launches", ">A us",
               ">B us", "change", "verdict", ""});
  for (const ComparedRow& row : FirstRows(comparison.rows, top)) {
    std::string detail =
        row.cache == CacheState::kUnknown ? "" : std::string(Name(row.cache)) + ' ';
    if (kernels) detail += InputsCell(row.shapes, row.dtypes);
    table.Add({Abridged(row.name, kernels ? kKernelNameWidth : kCaseNameWidth),
               detail,
               FormatCounts(row.a.count, row.b.count),
               FormatSideUs(row.a.count, row.a.total_us),
               FormatSideUs(row.b.count, row.b.total_us),
               FormatRatio(row.ratio),
               {Name(row.verdict), ToneOfChange(row.verdict)},
               row.explanation});
  }
  if (table.empty()) return;
  console.Print(table);
  PrintHiddenRows(std::ssize(comparison.rows), top, console);
  console.Line();
}

void PrintComparedTypes(const ProfileComparison& comparison, int64_t top, Console& console) {
  if (comparison.types.size() < 2) return;
  Table table({"type", ">launches", ">A us", ">B us", "change", "verdict"});
  for (const ComparedType& type : FirstRows(comparison.types, top)) {
    table.Add({Abridged(type.type, kKernelNameWidth),
               FormatCounts(type.a_count, type.b_count),
               FormatSideUs(type.a_count, type.a_us),
               FormatSideUs(type.b_count, type.b_us),
               FormatRatio(type.ratio),
               {Name(type.verdict), ToneOfChange(type.verdict)}});
  }
  console.Print(table);
  PrintHiddenRows(std::ssize(comparison.types), top, console);
  console.Line();
}

void PrintComparison(const ProfileComparison& comparison, int64_t top, Console& console) {
  PrintComparedRows(comparison, top, console);
  PrintComparedTypes(comparison, top, console);
  for (const std::string& note : comparison.notes) console.Line("note: " + Printable(note));
  for (const RootCause& cause : comparison.causes) {
    console.Line(cause.id + ": " + Printable(cause.message), Tone::kDoubtful);
  }
  for (const CheckedExpectation& checked : comparison.expectations) {
    console.Line(
        (checked.holds ? "as expected: " : "NOT as expected: ") + Printable(checked.message),
        checked.holds ? Tone::kPlain : Tone::kBad);
  }
  console.Line(FormatTotals(comparison));
  console.Line(fmt::format("{}: {}", Name(comparison.verdict), Printable(comparison.reason)),
               ToneOfChange(comparison.verdict));
}

}  // namespace

void ComparisonView::Declare(Options& declared) {
  DeclareThreshold(declared, options.threshold);
  declared.Parsed(
      "--expect KERNEL[@SHAPES]=+N",
      [this](const std::string& text) { options.expected.push_back(ParseExpectedLaunches(text)); },
      "Fail unless B launches KERNEL N more times; -N is fewer, N in all, and /step per step",
      Options::Arity::kMany);
  declared.Parsed(
      "--fused KERNEL[=SITES]",
      [this](const std::string& text) { options.fused.push_back(ParseFusedKernel(text)); },
      "B's new kernel, and how many launches of it to expect (root cause R4)",
      Options::Arity::kMany);
  declared
      .Choice("--fail-on", fail_on, {"regression", "unresolved"},
              "The mildest verdict that exits with 1")
      .ShowDefault();
  declared.Choice("--format", format, {"text", "markdown", "csv"}, "How to print").ShowDefault();
  DeclareTopRows(declared, top);
}

void ComparisonView::Print(const ProfileComparison& comparison, Console& console) const {
  if (format == "markdown") return console.Raw(FormatMarkdown(comparison, top));
  if (format == "csv") return console.Raw(FormatCsv(comparison));
  PrintComparison(comparison, top, console);
}

bool ComparisonView::Fails(const ProfileComparison& comparison) const {
  return comparison.failed() ||
         (fail_on == "unresolved" && comparison.verdict == TimingVerdict::kUnresolved);
}

}  // namespace tilebench::cli
