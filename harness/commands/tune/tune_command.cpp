#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/commands/tune/tune.h"

namespace tilebench::cli {
namespace {

// "base_m 128 -> 256, split_k 1 -> 4"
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

Cell VerificationOf(const TunedCase& tuned) {
  if (tuned.result.status == CaseStatus::kPass) return {"passes in full", Tone::kGood};
  return {fmt::format("unverified: {}{}", tuned.result.message,
                      tuned.gain > 0 ? ", but the bits are the start's" : ""),
          Tone::kDoubtful};
}

// "add: 9.00 -> 6.00 us (-33.3%) on ascend910b2"
std::string HeadingOfTuned(const TunedCase& tuned, const TuneOptions& options) {
  const CaseResult& result = tuned.result;
  const std::string start = fmt::format("{}: {:.2f}", result.name, options.TimeOf(tuned.start));
  const std::string device = result.device + (result.calibrated ? "" : " (uncalibrated)");
  if (tuned.gain <= 0) return fmt::format("{} us on {}; nothing better was found", start, device);
  return fmt::format("{} -> {:.2f} us (-{:.1f}%) on {}", start, options.TimeOf(tuned.best),
                     100 * tuned.gain, device);
}

// The gain, the knobs that changed, and what was dropped. With `all`, every tuning tried.
Document TunedCaseDocument(const TunedCase& tuned, const TuneOptions& options, bool all) {
  const CaseResult& result = tuned.result;
  Document document;
  if (result.failed()) {
    document.Add(Heading{result.name + ": not tuned, since it fails as it is", Tone::kBad});
    AddResultDetails(result, document);
    document.Add(Gap{});
    return document;
  }
  document.Add(Heading{HeadingOfTuned(tuned, options)});
  Table table = Table::OfFacts();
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
  document.Add(std::move(table), 2);
  document.Add(Gap{});
  return document;
}

// What the times are and, for several cases, the geometric mean of the gains.
Document TuningTotalDocument(std::span<const TunedCase> cases, const TuneOptions& options) {
  double log_ratios = 0;
  int count = 0;
  for (const TunedCase& tuned : cases) {
    if (tuned.result.failed()) continue;
    log_ratios += std::log1p(-tuned.gain);
    ++count;
  }
  Document document;
  if (count > 1) {
    document.Add(Paragraph{fmt::format("{} cases take {:.1f}% less time (geometric mean).", count,
                                       100 * (1 - std::exp(log_ratios / count)))});
  }
  if (count > 0) {
    document.Add(Paragraph{fmt::format("Times are modelled and {}.", Name(options.cache))});
  }
  return document;
}

class TuneCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"tune",
            "Search each case's knobs, and write a suite with the best",
            {"tilebench tune cases.json --out tuned.json",
             "tilebench tune nightly --filter c3d_conv3b --knob split_k --knob block_dim"}};
  }

  void Declare(Options& options) override {
    constexpr int64_t kMaxBudget = 100'000;
    cases_.Declare(options);
    out_.Declare(options, "Write the tuned cases as a suite");
    options.Integer("--budget N", search_.budget, 1, kMaxBudget,
                    "Timing-only runs per case (default: 120, and down to 12 for a long case)");
    options.Texts("--knob NAME", search_.knobs,
                  "Vary only these knobs, and keep the case's tuning of the others");
    DeclareCacheState(options, cache_);
    options.Flag("--all", all_, "Show every tuning tried, and every reason for dropping one");
  }

  Exit Run(Console& console) override {
    search_.cache = cache_.value_or(CacheState::kWarm);
    const std::vector<PreparedCase> prepared = PrepareAll(cases_.LoadWithoutPrograms(
        "tune sets the block count and the knobs, which a program sets itself"));
    for (const PreparedCase& each : prepared) CheckTunable(each, search_);
    out_.RequireRoom();

    std::vector<TunedCase> tuned;
    std::vector<Case> suite;
    for (const PreparedCase& each : prepared) {
      SuiteOptions suite_options = cases_.ForSuite(console);
      suite_options.on_start = [&](const Case& next, int64_t, int64_t) {
        console.Progress(std::ssize(tuned) + 1, std::ssize(prepared), next.name());
      };
      suite.push_back(tuned.emplace_back(Tune(each, suite_options, search_)).spec);
      console.Print(TunedCaseDocument(tuned.back(), search_, all_));
    }
    console.Print(TuningTotalDocument(tuned, search_));

    const auto failed = [](const TunedCase& each) { return each.result.failed(); };
    if (!out_.path.empty() && !std::ranges::all_of(tuned, failed)) {
      out_.Write(FormatSuite(suite, std::filesystem::absolute(out_.path).parent_path()));
      Document ending;
      ending.Add(Code{"Wrote the suite. To run it:", "tilebench run " + ShellWord(out_.path)});
      console.Print(ending);
    }
    console.PrintJson(ToJson(tuned, search_));
    return FailIf(std::ranges::any_of(tuned, failed));
  }

 private:
  CaseOptions cases_;
  TuneOptions search_;
  std::optional<CacheState> cache_;
  OutputFile out_;
  bool all_ = false;
};

TILEBENCH_REGISTER_COMMAND(TuneCommand);

}  // namespace
}  // namespace tilebench::cli
