#include "tilebench/commands/nightly/night_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/markup.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/records/csv.h"

namespace tilebench {
namespace {

constexpr size_t kMostMarkdownRows = 50;

std::string MarkdownRow(const NightCase& gated) {
  const auto cell = [](std::optional<double> us) { return us ? FormatUs(*us) : ""; };
  return fmt::format("| {0} | {1}{2}{1} | {3} | {4} | {5} | {6} |\n", MarkdownText(gated.name),
                     Fails(gated.verdict) ? "**" : "", Name(gated.verdict),
                     cell(gated.time.baseline), cell(gated.time.tonight), FormatChange(gated.time),
                     MarkdownText(gated.message));
}

std::string JunitCase(const NightCase& gated) {
  std::string text =
      fmt::format(R"(    <testcase classname="tilebench" name="{}">)", MarkupText(gated.name));
  if (Fails(gated.verdict)) {
    text += fmt::format(R"(<{0} type="{1}" message="{2}">{2}{3}{4}</{0}>)",
                        gated.verdict == NightVerdict::kError ? "error" : "failure",
                        Name(gated.verdict), MarkupText(gated.message),
                        gated.reproduce.empty() ? "" : "\n", MarkupText(gated.reproduce));
  } else if (!IsQuiet(gated.verdict)) {
    text += fmt::format("<system-out>{}{}{}</system-out>", Name(gated.verdict),
                        gated.message.empty() ? "" : ": ", MarkupText(gated.message));
  }
  return text + "</testcase>\n";
}

}  // namespace

std::string FormatChange(const GatedUs& us) {
  const std::optional<double> ratio = us.ratio();
  return ratio ? FormatRatio(TimeRatio{*ratio, *ratio, *ratio}) : "";
}

std::string FormatJunit(const Night& night) {
  const auto errors = std::ranges::count(night.cases, NightVerdict::kError, &NightCase::verdict);
  const auto failures = std::ranges::count_if(night.cases, Fails, &NightCase::verdict) - errors;
  std::string text = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}" errors="{2}">
  <testsuite name="tilebench nightly" tests="{0}" failures="{1}" errors="{2}" timestamp="{3}">
)",
      night.cases.size(), failures, errors, MarkupText(night.provenance.started));
  for (const NightCase& gated : night.cases) text += JunitCase(gated);
  return text + "  </testsuite>\n</testsuites>\n";
}

std::string FormatMarkdown(const Night& night) {
  std::string text =
      fmt::format("### Night {}: {}\n\n{}. Times are {}.\n", MarkdownText(night.name),
                  night.failed() ? "failed" : "passed", night.Tally(), Name(night.source));
  if (!night.provenance.commit.empty()) {
    text += fmt::format("Commit {}.\n", MarkdownText(night.provenance.commit));
  }
  if (!night.notes.empty()) text += '\n';
  for (const std::string& note : night.notes) text += "- " + MarkdownText(note) + '\n';

  const std::vector<const NightCase*> notable = night.NotableCases();
  if (notable.empty()) return text;
  text +=
      "\n| Case | Verdict | Baseline us | Tonight us | Change | Why |\n"
      "|---|---|--:|--:|--:|---|\n";
  const size_t shown = std::min(notable.size(), kMostMarkdownRows);
  for (size_t i = 0; i < shown; ++i) text += MarkdownRow(*notable[i]);
  if (shown < notable.size()) {
    text += fmt::format("\n{} more changed cases are in the report.\n", notable.size() - shown);
  }
  return text;
}

std::string FormatCsv(const Night& night) {
  std::string text =
      "name,verdict,source,baseline_us,us,baseline_cold_us,cold_us,baseline_fixed_us,fixed_us,"
      "message\n";
  const auto cell = [](std::optional<double> us) { return us ? fmt::format("{:.12g}", *us) : ""; };
  for (const NightCase& gated : night.cases) {
    text += fmt::format("{},{},{},", CsvCell(Printable(gated.name)), Name(gated.verdict),
                        Name(night.source));
    for (const GatedUs& us : {gated.time, gated.cold, gated.fixed}) {
      text += fmt::format("{},{},", cell(us.baseline), cell(us.tonight));
    }
    text += CsvCell(Printable(gated.message)) + '\n';
  }
  return text;
}

}  // namespace tilebench
