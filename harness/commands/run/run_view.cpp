#include "tilebench/commands/run/run_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/pipe_label.h"
#include "tilebench/runner/result.h"

namespace tilebench::cli {
namespace {

constexpr size_t kMostFindingsShown = 10;
constexpr size_t kMostPrintedLinesShown = 200;

Tone ToneOfResult(const CaseResult& result) {
  if (result.failed()) return Tone::kBad;
  return result.status == CaseStatus::kPass ? Tone::kGood : Tone::kDoubtful;
}

// "pass (derived)", "FAIL (missing_sync)"
std::string VerdictOfResult(const CaseResult& result) {
  if (result.status == CaseStatus::kError) return "ERROR";
  const auto error = std::ranges::find(result.findings, Severity::kError, &Finding::severity);
  if (error != result.findings.end()) return fmt::format("FAIL ({})", Name(error->kind));
  const std::string_view status = result.failed() ? "FAIL" : Name(result.status);
  std::set<std::string> standards;
  for (const OutputCheck& check : result.checks) standards.insert(check.verdict.standard);
  if (standards.empty() || result.status == CaseStatus::kUnverified) return std::string(status);
  return fmt::format("{} ({})", status, fmt::join(standards, ", "));
}

std::string ErrorOfResult(const CaseResult& result) {
  if (result.checks.empty()) return "-";
  double error = 0;
  for (const OutputCheck& check : result.checks) {
    // Verdict::error covers the finite elements, and an unwritten one is not finite.
    if (check.verdict.unwritten > 0) return "unwritten";
    error = std::max(error, check.verdict.error);
  }
  return error == 0 ? "0" : fmt::format("{:.1e}", error);
}

// "aic_mac 93%"
std::string BusiestPipeOfResult(const CaseResult& result) {
  const auto [core, pipe, share] = result.BusiestPipe();
  return fmt::format("{} {:.0f}%", PipeLabel(core, pipe), 100 * share);
}

void AddPrintedLines(const std::string& printed, std::vector<std::string>& lines) {
  std::istringstream stream(printed);
  size_t count = 0;
  for (std::string line; std::getline(stream, line); ++count) {
    std::ranges::replace(line, '\t', ' ');
    if (count < kMostPrintedLinesShown) lines.push_back("| " + line);
  }
  if (count <= kMostPrintedLinesShown) return;
  lines.push_back(
      fmt::format("and {} more printed lines in run.json", count - kMostPrintedLinesShown));
}

std::vector<std::string> DetailLines(const CaseResult& result) {
  std::vector<std::string> lines;
  std::vector<Finding> findings = result.findings;
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  findings.resize(std::min(findings.size(), kMostFindingsShown));
  const bool has_error = !findings.empty() && findings[0].severity == Severity::kError;
  lines.reserve(findings.size());
  for (const auto& [kind, severity, message] : findings) {
    lines.push_back(fmt::format("{}: {}: {}", Name(severity), Name(kind), message));
  }
  if (const size_t more = result.findings.size() - findings.size(); more > 0) {
    lines.push_back(fmt::format("and {} more findings in run.json", more));
  }
  bool has_wrong_values = false;
  for (const auto& [output, verdict] : result.checks) {
    if (!verdict.passed) lines.push_back(fmt::format("wrong: {}: {}", output, verdict.message));
    has_wrong_values |= !verdict.passed;
  }
  if (result.failed() && !has_error && !has_wrong_values) lines.push_back(result.message);
  for (const std::string& notice : result.notices) lines.push_back("notice: " + notice);
  AddPrintedLines(result.printed, lines);

  if (!result.failed() || result.definition == nullptr) return lines;
  lines.push_back("reproduce: " + ReproducerOf(result));
  if (has_wrong_values) lines.push_back("diagnose:  " + ReproducerOf(result, "triage"));
  return lines;
}

void PrintResultTable(std::span<const CaseResult> results, Console& console) {
  Table table({"case", "device", "verdict", ">error", ">warm us", ">cold us", "busiest pipe"});
  bool any_uncalibrated = false;
  for (const CaseResult& result : results) {
    std::vector<Table::Cell> row = {result.name,
                                    result.device,
                                    {VerdictOfResult(result), ToneOfResult(result)},
                                    ErrorOfResult(result)};
    const char mark = result.calibrated ? ' ' : '*';
    for (const double time_us : {result.warm_us(), result.cold_us()}) {
      row.emplace_back(result.timed() ? fmt::format("{:.2f}{}", time_us, mark) : "- ");
    }
    row.emplace_back(result.timed() ? BusiestPipeOfResult(result) : "-");
    any_uncalibrated |= result.timed() && !result.calibrated;
    table.Add(std::move(row));
  }
  console.Print(table);
  console.Line(
      "\nTimes are modelled. Error is the largest difference over the largest reference value.");
  if (any_uncalibrated) {
    console.Line("* uncalibrated: this device's model was not checked against a chip.");
  }
}

}  // namespace

void PrintResultDetails(const CaseResult& result, Console& console) {
  const std::vector<std::string> lines = DetailLines(result);
  if (lines.empty()) return;
  console.Line();
  console.Line(fmt::format("{} (kernel {})", Printable(result.name), Printable(result.kernel)),
               result.failed() ? Tone::kBad : Tone::kHeading);
  for (const std::string& line : lines) console.Line("  " + Printable(line));
}

void PrintResults(std::span<const CaseResult> results, Console& console) {
  PrintResultTable(results, console);
  for (const CaseResult& result : results) PrintResultDetails(result, console);

  std::vector<std::string> counts;
  for (const auto& [status, words] : {std::pair{CaseStatus::kPass, "passed"},
                                      {CaseStatus::kFail, "failed"},
                                      {CaseStatus::kError, "could not run"},
                                      {CaseStatus::kUnverified, "unverified"}}) {
    const auto count = std::ranges::count(results, status, &CaseResult::status);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, words));
  }
  if (counts.empty()) counts.emplace_back("no cases");
  console.Line(fmt::format("\n{}", fmt::join(counts, ", ")),
               std::ranges::any_of(results, &CaseResult::failed) ? Tone::kBad : Tone::kPlain);
}

}  // namespace tilebench::cli
