#include "tilebench/times/analysis/compare_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tilebench/base/text.h"
#include "tilebench/times/records/csv.h"

namespace tilebench {
namespace {

// A factor reads better than a percentage from ten on.
std::string SignedPercent(double ratio) {
  return ratio < 10 ? fmt::format("{:+.1f}%", 100 * (ratio - 1)) : fmt::format("{:.3g}x", ratio);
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

std::string MarkdownHiddenRows(int64_t total, int64_t limit) {
  return limit > 0 && total > limit ? fmt::format("\nAnd {} more.\n", total - limit) : "";
}

std::string MarkdownRows(const ProfileComparison& comparison, int64_t limit) {
  std::string text =
      "\n| Name | Shapes | Cache | Launches | A us | B us | Change | Verdict | Why |\n"
      "|---|---|---|--:|--:|--:|--:|---|---|\n";
  for (const ComparedRow& row : FirstRows(comparison.rows, limit)) {
    const char* emphasis = row.verdict == TimingVerdict::kRegression ? "**" : "";
    text += fmt::format(
        "| {} | {} | {} | {} | {} | {} | {} | {}{}{} | {} |\n", MarkdownText(row.name),
        MarkdownText(FirstTensors(row.shapes) + ' ' + FirstTensors(row.dtypes)),
        row.cache == CacheState::kUnknown ? "" : Name(row.cache),
        FormatCounts(row.a.count, row.b.count), FormatSideUs(row.a.count, row.a.total_us),
        FormatSideUs(row.b.count, row.b.total_us), FormatRatio(row.ratio), emphasis,
        Name(row.verdict), emphasis, MarkdownText(row.explanation));
  }
  return text + MarkdownHiddenRows(std::ssize(comparison.rows), limit);
}

std::string MarkdownTypes(const ProfileComparison& comparison, int64_t limit) {
  std::string text =
      "\n| Type | Launches | A us | B us | Change | Verdict |\n|---|--:|--:|--:|--:|---|\n";
  for (const ComparedType& type : FirstRows(comparison.types, limit)) {
    text += fmt::format(
        "| {} | {} | {} | {} | {} | {} |\n", MarkdownText(type.type),
        FormatCounts(type.a_count, type.b_count), FormatSideUs(type.a_count, type.a_us),
        FormatSideUs(type.b_count, type.b_us), FormatRatio(type.ratio), Name(type.verdict));
  }
  return text + MarkdownHiddenRows(std::ssize(comparison.types), limit);
}

}  // namespace

std::string FormatRatio(const std::optional<TimeRatio>& ratio) {
  if (!ratio) return "";
  if (ratio->low == ratio->high) return SignedPercent(ratio->value);
  return fmt::format("{} ({} to {})", SignedPercent(ratio->value), SignedPercent(ratio->low),
                     SignedPercent(ratio->high));
}

std::string FormatCounts(double a, double b) {
  return a == b ? fmt::format("{:.8g}", a) : fmt::format("{:.8g} -> {:.8g}", a, b);
}

std::string FormatSideUs(double count, double us) { return count > 0 ? FormatUs(us) : "-"; }

std::string FormatTotals(const ProfileComparison& comparison) {
  std::string text =
      fmt::format("A {} us, B {} us", FormatUs(comparison.a.us), FormatUs(comparison.b.us));
  if (comparison.ratio) {
    text += ": " + FormatRatio(comparison.ratio);
    if (comparison.lengths_differ) text += " at equal length";
  }
  text += fmt::format("; {} {} time", Name(comparison.source),
                      comparison.source == TimeSource::kHost ? "host" : "device");
  if (comparison.cache != CacheState::kUnknown) text += fmt::format(", {}", Name(comparison.cache));
  if (comparison.source != TimeSource::kModel) text += ", 95% intervals";
  return text + fmt::format("; threshold {:g}%", 100 * comparison.threshold);
}

std::string FormatMarkdown(const ProfileComparison& comparison, int64_t limit) {
  std::string text = fmt::format("### Verdict: {}\n\n{}\n\n{}\n", Name(comparison.verdict),
                                 MarkdownText(comparison.reason), FormatTotals(comparison));
  std::string findings;
  for (const RootCause& cause : comparison.causes) {
    findings += fmt::format("- **{}** {}\n", cause.id, MarkdownText(cause.message));
  }
  for (const CheckedExpectation& expectation : comparison.expectations) {
    findings += fmt::format(
        "- **{}** {}\n",
        expectation.holds ? "As expected:" : "Not as expected:", MarkdownText(expectation.message));
  }
  for (const std::string& note : comparison.notes) {
    findings += "- Note: " + MarkdownText(note) + '\n';
  }
  if (!findings.empty()) text += '\n' + findings;
  if (!comparison.rows.empty()) text += MarkdownRows(comparison, limit);
  if (comparison.types.size() > 1) text += MarkdownTypes(comparison, limit);
  return text;
}

std::string FormatCsv(const ProfileComparison& comparison) {
  std::string text =
      "name,type,shapes,dtypes,cache,source,a_count,b_count,a_us,b_us,ratio,ratio_low,ratio_high,"
      "verdict,explanation\n";
  for (const ComparedRow& row : comparison.rows) {
    const std::string ratio = row.ratio ? fmt::format("{:.6g},{:.6g},{:.6g}", row.ratio->value,
                                                      row.ratio->low, row.ratio->high)
                                        : ",,";
    const auto cell = [](const std::string& words) { return CsvCell(Printable(words)); };
    text +=
        fmt::format("{},{},{},{},{},{},{:.10g},{:.10g},{:.12g},{:.12g},{},{},{}\n", cell(row.name),
                    cell(row.type), cell(row.shapes), cell(row.dtypes), Name(row.cache),
                    Name(comparison.source), row.a.count, row.b.count, row.a.total_us,
                    row.b.total_us, ratio, Name(row.verdict), cell(row.explanation));
  }
  return text;
}

}  // namespace tilebench
