#include "tilebench/commands/nightly/night_view.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/records/csv.h"

namespace tilebench::cli {
namespace {

Tone ToneOfNightVerdict(NightVerdict verdict) {
  if (Fails(verdict)) return Tone::kBad;
  if (verdict == NightVerdict::kImprovement) return Tone::kGood;
  const bool settled = verdict == NightVerdict::kUnchanged || verdict == NightVerdict::kAdded;
  return settled ? Tone::kPlain : Tone::kDoubtful;
}

Table NightTable(const Night& night, int64_t top) {
  constexpr size_t kNameWidth = 60;
  const auto us = [](std::optional<double> time) { return time ? FormatUs(*time) : "-"; };
  const std::vector<const NightCase*> notable = night.NotableCases();
  Table table({"case", "verdict", ">baseline us", ">us", ">change", "+why"});
  for (const NightCase* gated : table.Top(notable, top, ", which --json lists")) {
    // Of a case that vanished, the verdict has said all.
    const bool needs_reason = Fails(gated->verdict) && gated->verdict != NightVerdict::kVanished;
    Cell why(gated->message, needs_reason ? Tone::kBad : Tone::kPlain);
    why.reproduce = gated->reproduce;
    table.Add({Abridged(gated->name, kNameWidth),
               Cell(Name(gated->verdict), ToneOfNightVerdict(gated->verdict)),
               us(gated->time.baseline), us(gated->time.tonight), FormatChange(gated->time.ratio()),
               why});
  }
  return table;
}

Conclusion ConclusionOfNight(const Night& night) {
  Conclusion conclusion = {
      .tone = night.failed() ? Tone::kBad : Tone::kGood,
      .headline = fmt::format("Night {} {}", night.name, night.failed() ? "failed" : "passed"),
      .line = fmt::format("{}: {}; times are {}", night.failed() ? "FAILED" : "passed",
                          night.Tally(), Name(night.source)),
      .facts = FactsOf(night.provenance)};
  conclusion.facts.emplace(conclusion.facts.begin(), "baseline", night.baseline.value_or(""));
  for (const auto& [verdict, count] : night.CountVerdicts()) {
    std::string label(Name(verdict));
    std::ranges::replace(label, '_', ' ');
    conclusion.tiles.push_back({std::to_string(count), label, ToneOfNightVerdict(verdict)});
  }
  return conclusion;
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

Document NightDocument(const Night& night, int64_t top) {
  Document document;
  document.BeginSection("What changed");
  if (Table table = NightTable(night, top); !table.empty()) document.Add(std::move(table));
  document.AddNotes(night.notes);
  document.Add(ConclusionOfNight(night));
  return document;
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

}  // namespace tilebench::cli
