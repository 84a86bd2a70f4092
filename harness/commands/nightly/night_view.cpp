#include "tilebench/commands/nightly/night_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"
#include "tilebench/commands/nightly/case_view.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/records/csv.h"

namespace tilebench::cli {
namespace {

Tone ToneOfNightVerdict(NightVerdict verdict) {
  if (Fails(verdict)) return Tone::kBad;
  if (verdict == NightVerdict::kImprovement) return Tone::kGood;
  const bool settled = verdict == NightVerdict::kUnchanged || verdict == NightVerdict::kAdded ||
                       verdict == NightVerdict::kRenamed;
  return settled ? Tone::kPlain : Tone::kDoubtful;
}

// Whether a paragraph of its own follows the table.
bool IsExplained(const Night& night, const NightCase& gated) {
  if (!gated.changes.empty()) return true;
  if (night.source != TimeSource::kModel || gated.verdict == NightVerdict::kVanished) return false;
  return Fails(gated.verdict) || !gated.renamed_from.empty() ||
         gated.verdict == NightVerdict::kShapesChanged;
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
    if (IsExplained(night, *gated)) why = FirstClause(gated->message);
    table.Add({Abridged(gated->name, kNameWidth),
               Cell(Name(gated->verdict), ToneOfNightVerdict(gated->verdict)),
               us(gated->time.baseline), us(gated->time.tonight), FormatChange(gated->time.ratio()),
               why});
  }
  return table;
}

void AddExplanations(const Night& night, int64_t top, Document& document) {
  const std::vector<const NightCase*> notable = night.NotableCases();
  const NightCase* shown = nullptr;
  for (const NightCase* gated : Table::OfFacts().Top(notable, top)) {
    if (!IsExplained(night, *gated)) continue;
    document.Add(Gap{});
    document.Add(Heading{
        fmt::format("{}: {}", gated->name, gated->lost_gain ? "lost a gain" : Name(gated->verdict)),
        Fails(gated->verdict) ? Tone::kBad : Tone::kHeading});
    AddCaseExplanation(*gated, shown, document);
    if (shown == nullptr || !HaveSameChanges(*gated, *shown)) shown = gated;
  }
}

// Each once, under the cases that have it. Returns how many there are.
size_t AddWarnings(const Night& night, Document& document) {
  std::vector<Note> notes;
  std::map<std::string, std::vector<std::string>> cases;
  for (const NightCase& gated : night.cases) {
    for (const Note& note : WarningsOf(gated)) {
      std::vector<std::string>& names = cases[WithoutCount(note.text)];
      if (names.empty()) notes.push_back(note);
      if (names.empty() || names.back() != gated.name) names.push_back(gated.name);
    }
  }
  document.BeginSection("Findings and notices");
  if (!notes.empty()) document.Add(Gap{});
  for (const Note& note : notes) {
    const std::string gist = WithoutCount(note.text);
    const std::vector<std::string>& names = cases[gist];
    document.Add(Note{FewOf(names) + ": " + (names.size() > 1 ? gist : note.text), note.tone});
  }
  return notes.size();
}

Conclusion ConclusionOfNight(const Night& night, size_t warnings) {
  const std::string counted =
      warnings == 0 ? ""
                    : fmt::format("; {} {}", warnings,
                                  warnings == 1 ? "finding or notice" : "findings and notices");
  Conclusion conclusion = {
      .tone = night.failed() ? Tone::kBad : Tone::kGood,
      .headline = fmt::format("Night {} {}", night.name, night.failed() ? "failed" : "passed"),
      .line = fmt::format("{}: {}{}; times are {}", night.failed() ? "FAILED" : "passed",
                          night.Tally(), counted, Name(night.source)),
      .facts = FactsOf(night.provenance)};
  for (auto& [name, value] : conclusion.facts) {
    if (name == "commit" && !night.Uncommitted().empty()) value += " with uncommitted edits";
  }
  conclusion.facts.emplace(conclusion.facts.begin(), "baseline", night.baseline.value_or(""));
  for (const auto& [verdict, count] : night.CountVerdicts()) {
    std::string label(Name(verdict));
    std::ranges::replace(label, '_', ' ');
    conclusion.tiles.push_back({std::to_string(count), label, ToneOfNightVerdict(verdict)});
  }
  return conclusion;
}

// As a terminal shows it, in lines of XML text.
std::string JunitText(const Document& document) {
  std::string text;
  std::istringstream lines(FormatTerminal(document));
  for (std::string line; std::getline(lines, line);) text += MarkupText(line) + '\n';
  return text;
}

std::string JunitOutput(const Document& document) {
  const std::string text = JunitText(document);
  return text.empty() ? "" : "<system-out>" + text + "</system-out>";
}

std::string JunitCase(const NightCase& gated) {
  std::string text =
      fmt::format(R"(    <testcase classname="tilebench" name="{}">)", MarkupText(gated.name));
  Document output;
  if (Fails(gated.verdict)) {
    Document why;
    AddCaseExplanation(gated, nullptr, why);
    text +=
        fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                    gated.verdict == NightVerdict::kError ? "error" : "failure",
                    Name(gated.verdict), MarkupText(JoinedLines(gated.message)), JunitText(why));
  } else if (!IsQuiet(gated.verdict) || gated.lost_gain) {
    output.Add(Heading{std::string(Name(gated.verdict))});
    AddCaseExplanation(gated, nullptr, output);
  }
  for (const Note& note : WarningsOf(gated)) output.Add(note);
  return text + JunitOutput(output) + "</testcase>\n";
}

void AddNightNotes(const Night& night, Document& document) {
  document.AddNotes(night.notes);
  if (night.accept_gains.empty()) return;
  document.BeginOpening();
  document.Add(Code{"to hold later nights to tonight's gains:", night.accept_gains});
}

}  // namespace

Document NightDocument(const Night& night, int64_t top) {
  Document document;
  document.BeginSection("What changed", SectionRank::kUrgent);
  if (Table table = NightTable(night, top); !table.empty()) document.Add(std::move(table));
  AddExplanations(night, top, document);
  const size_t warnings = AddWarnings(night, document);
  if (!document.blocks().empty() && night.notes.empty()) document.Add(Gap{});
  AddNightNotes(night, document);
  document.Add(ConclusionOfNight(night, warnings));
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
  Document notes;
  AddNightNotes(night, notes);
  if (!notes.blocks().empty()) text += "    " + JunitOutput(notes) + '\n';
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
    text += CsvCell(Printable(JoinedLines(gated.message))) + '\n';
  }
  return text;
}

}  // namespace tilebench::cli
