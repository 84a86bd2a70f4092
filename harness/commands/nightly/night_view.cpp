#include "tilebench/commands/nightly/night_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/profile_options.h"
#include "tilebench/commands/nightly/night_text.h"

namespace tilebench::cli {
namespace {

void PrintNightTable(std::span<const NightCase* const> cases, Console& console) {
  constexpr size_t kNameWidth = 60;
  const auto us = [](std::optional<double> time) { return time ? FormatUs(*time) : "-"; };
  Table table({"case", "verdict", ">baseline us", ">us", ">change"});
  for (const NightCase* gated : cases) {
    const Tone passing =
        gated->verdict == NightVerdict::kImprovement ? Tone::kGood : Tone::kDoubtful;
    table.Add({Abridged(gated->name, kNameWidth),
               {Name(gated->verdict), Fails(gated->verdict) ? Tone::kBad : passing},
               us(gated->time.baseline),
               us(gated->time.tonight),
               FormatChange(gated->time)});
  }
  if (!table.empty()) console.Print(table);
}

// Of a case that vanished, the table has said all.
void PrintReasonsForFailing(std::span<const NightCase* const> cases, Console& console) {
  const auto needs_reason = [](const NightCase* gated) {
    return Fails(gated->verdict) && gated->verdict != NightVerdict::kVanished;
  };
  if (std::ranges::any_of(cases, needs_reason)) console.Line();
  for (const NightCase* gated : cases) {
    if (!needs_reason(gated)) continue;
    console.Line(Printable(gated->name + ": " + gated->message));
    if (!gated->reproduce.empty()) console.Line("  reproduce: " + Printable(gated->reproduce));
  }
}

}  // namespace

void DeclareHistory(Options& options, std::string& folder) {
  options.Text("--history DIR", folder, "Where the nights and the baseline are kept").Required();
}

void DeclareNoFigures(Options& options, bool& figures) {
  options.Parsed(
      "--no-figures", [&figures](const std::string&) { figures = false; },
      "Write the report without figures", Options::Arity::kFlag);
}

void DeclareThresholds(Options& options, GateOptions& gate) {
  DeclareThreshold(options, gate.threshold);
  DeclareFixedCostThreshold(options, gate.fixed_cost_threshold);
}

void PrintNight(const Night& night, Console& console) {
  constexpr size_t kMostRows = 40;
  const std::vector<const NightCase*> notable = night.NotableCases();
  const auto shown = std::span(notable).first(std::min(notable.size(), kMostRows));
  PrintNightTable(shown, console);
  if (shown.size() < notable.size()) {
    console.Line(fmt::format("and {} more, which --json lists", notable.size() - shown.size()));
  }
  PrintReasonsForFailing(shown, console);
  PrintNotes(night.notes, console);
  console.Line(fmt::format("{}: {}; times are {}", night.failed() ? "FAILED" : "passed",
                           night.Tally(), Name(night.source)),
               night.failed() ? Tone::kBad : Tone::kGood);
}

}  // namespace tilebench::cli
