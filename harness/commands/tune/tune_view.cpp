#include "tilebench/commands/tune/tune_view.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {
namespace {

// "base_m 128 > 256, split_k 1 > 4"
std::string FormatKnobChanges(const Tuning& from, const Tuning& to) {
  std::string text;
  for (const auto& [knob, value] : to) {
    const int64_t before = from.Get(knob, value);
    if (before == value) continue;
    text += fmt::format("{}{} {} -> {}", text.empty() ? "" : ", ", knob, before, value);
  }
  return text;
}

// A count for each cause, with its first example or with them all.
void AddDroppedRows(const std::vector<DroppedTrial>& dropped, bool all, Table& table) {
  constexpr std::array kWords = {"refused", "with findings", "writing other output ranges",
                                 "with wrong values"};
  std::map<DroppedTrial::Cause, std::vector<const DroppedTrial*>> by_cause;
  for (const DroppedTrial& trial : dropped) by_cause[trial.cause].push_back(&trial);
  const char* heading = "dropped";
  for (auto& [cause, trials] : by_cause) {
    const bool shows_all = all || trials.size() == 1;
    table.Add({std::exchange(heading, ""),
               {fmt::format("{} {}{}:", trials.size(), kWords[static_cast<int>(cause)],
                            shows_all ? "" : ", such as"),
                cause == DroppedTrial::Cause::kRefused ? Tone::kPlain : Tone::kDoubtful}});
    if (!shows_all) trials.resize(1);
    for (const DroppedTrial* trial : trials) {
      const std::string first_line = trial->reason.substr(0, trial->reason.find('\n'));
      table.Add({"", fmt::format("  {}: {}", FormatTuning(trial->given), first_line)});
    }
  }
}

Table::Cell VerificationOf(const TunedCase& tuned) {
  if (tuned.result.status == CaseStatus::kPass) return {"passes in full", Tone::kGood};
  return {fmt::format("unverified: {}{}", tuned.result.message,
                      tuned.gain > 0 ? ", but the bits are the start's" : ""),
          Tone::kDoubtful};
}

}  // namespace

void PrintTunedCase(const TunedCase& tuned, const TuneOptions& options, bool all,
                    Console& console) {
  const CaseResult& result = tuned.result;
  if (result.failed()) {
    console.Line(Printable(result.name) + ": not tuned, since it fails as it is", Tone::kBad);
    PrintResultDetails(result, console);
    return console.Line();
  }
  const std::string gain =
      tuned.gain > 0
          ? fmt::format(" -> {:.2f} us (-{:.1f}%)", options.TimeOf(tuned.best), 100 * tuned.gain)
          : " us";
  console.Line(
      fmt::format("{}: {:.2f}{} on {}{}{}", Printable(result.name), options.TimeOf(tuned.start),
                  gain, Printable(result.device), result.calibrated ? "" : " (uncalibrated)",
                  tuned.gain > 0 ? "" : "; nothing better was found"),
      Tone::kHeading);
  Table table({"", ""}, 2);
  if (tuned.gain > 0) {
    table.Add({"changed", FormatKnobChanges(tuned.start.taken, tuned.best.taken)});
  }
  table.Add({"tuning", FormatTuning(tuned.best.taken)});
  table.Add({"verdict", VerificationOf(tuned)});
  table.Add({"searched", fmt::format("{} other tuning{}{}", tuned.runs, tuned.runs == 1 ? "" : "s",
                                     tuned.exhaustive ? ": every combination" : "")});
  if (all) {
    for (const Trial& trial : tuned.ranked) {
      table.Add(
          {"", fmt::format("{:10.2f} us  {}", options.TimeOf(trial), FormatTuning(trial.taken))});
    }
  }
  AddDroppedRows(tuned.dropped, all, table);
  console.Print(table);
  console.Line();
}

void PrintTuningTotal(std::span<const TunedCase> cases, const TuneOptions& options,
                      Console& console) {
  double log_ratios = 0;
  int count = 0;
  for (const TunedCase& tuned : cases) {
    if (tuned.result.failed()) continue;
    log_ratios += std::log1p(-tuned.gain);
    ++count;
  }
  if (count > 1) {
    console.Line(fmt::format("{} cases take {:.1f}% less time (geometric mean).", count,
                             100 * (1 - std::exp(log_ratios / count))));
  }
  if (count > 0) {
    console.Line(fmt::format("Times are modelled and {}.", Name(options.cache)));
  }
}

}  // namespace tilebench::cli
