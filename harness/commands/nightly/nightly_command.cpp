// `nightly`, `accept` and `baseline`: the commands that hold times to a baseline, or change it.

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/nightly/baseline.h"
#include "tilebench/commands/nightly/folder_page.h"
#include "tilebench/commands/nightly/night_files.h"
#include "tilebench/commands/nightly/night_view.h"
#include "tilebench/commands/nightly/run_night.h"

namespace tilebench::cli {
namespace {

constexpr int kAcceptanceFormat = 1;
constexpr int64_t kMostBaselineNights = 90;
constexpr int64_t kNightRowsOnTerminal = 40;

void DeclareHistory(Options& options, std::string& folder) {
  options.Text("--history DIR", folder, "Where the nights and the baseline are kept").Required();
}

// --threshold --fixed-cost-threshold
void DeclareThresholds(Options& options, GateOptions& gate) {
  DeclareThreshold(options, gate.threshold);
  DeclareFixedCostThreshold(options, gate.fixed_cost_threshold);
}

Document AcceptanceDocument(const Acceptance& acceptance) {
  Document document;
  const auto add = [&](const std::vector<std::string>& names, std::string_view what, Tone tone) {
    if (names.empty()) return;
    document.Add(Note{fmt::format("{} {}: {}", names.size(), what, FewOf(names)), tone});
  };
  add(acceptance.accepted, "accepted from night " + acceptance.night, Tone::kPlain);
  add(acceptance.removed, "removed from the baseline", Tone::kPlain);
  add(acceptance.refused, "refused, as they failed or were not verified", Tone::kBad);
  return document;
}

class NightlyCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"nightly",
            "Run and verify cases, compare them with the baseline, and store the night's reports",
            {"tilebench nightly nightly --history history",
             "tilebench nightly cases.json --run merged --history history",
             "tilebench nightly --profile tonight/kernel_details.csv --history chip-history"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    DeclareHistory(options, history_);
    options.Text("--run DIR", run_,
                 "Take the results from this run folder, such as merged shards; fixed costs are "
                 "still swept here");
    options.Text("--profile PROFILE", profile_, "Gate a real chip's profile instead of cases");
    DeclareStepAndExclude(options, launches_);
    DeclareExpectedLaunches(options, night_.gate.expected);
    options
        .Integer("--baseline-nights N", night_.gate.baseline_nights, 1, kMostBaselineNights,
                 "For a profile: how many nights give each kernel's time and noise")
        .ShowDefault();
    DeclareThresholds(options, night_.gate);
    DeclareNoFigures(options, night_.figures);
  }

  Exit Run(Console& console) override {
    night_.history = history_;
    night_.run = run_;
    // It may be the history's `latest`, which is about to move.
    if (std::filesystem::is_symlink(night_.run)) night_.run = weakly_canonical(night_.run);
    if (const auto history = LockedHistory::IfFree(history_)) MarkUnfinished(*history);
    night_.gate.filter = cases_.selection.filter;
    night_.gate.exclude = launches_.exclude;
    night_.warn = [&console](const std::string& warning) { console.Warn(warning); };
    const Night night = profile_.empty() ? OfCases(console) : OfProfile();
    is_stored_ = true;

    Document document = NightDocument(night, kNightRowsOnTerminal);
    if (std::ranges::any_of(night.cases, CanBeAccepted, &NightCase::verdict)) {
      document.Add(
          Code{"if that is intended:", "tilebench accept --history " + ShellWord(history_)});
    }
    document.Add(Paragraph{"report: " + (night.folder / kReportFile).string()});
    console.Print(document);
    if (console.json()) console.PrintJson(ToJson(night));
    return FailIf(night.failed());
  }

  // Yesterday's reports must not pass for those of a night that was refused.
  void OnRefusal(const std::vector<std::string>& words, const std::string& message) override {
    constexpr std::string_view kJoined = "--history=";
    for (size_t i = 1; i < words.size(); ++i) {
      if (words[i - 1] == "--history") history_ = words[i];
      if (words[i].starts_with(kJoined)) history_ = words[i].substr(kJoined.size());
    }
    if (is_stored_ || history_.empty()) return;
    if (const auto history = LockedHistory::IfFree(history_)) MarkUnfinished(*history, message);
  }

 private:
  Night OfCases(Console& console) {
    if (!launches_.steps.empty() || !launches_.exclude.empty() || launches_.rank ||
        !night_.gate.expected.empty() || night_.gate.baseline_nights != kBaselineNights) {
      throw InputError(
          "--rank, --expect, --baseline-nights, --step and --exclude are for --profile; pick cases "
          "with --filter");
    }
    cases_.selection.decoding.on_fallback = [this](const std::string& file) {
      night_.notes.push_back(file + ": " + kEncodingFallbackNote);
    };
    const std::vector<Case> cases = cases_.Load();
    night_.suite = cases_.ForSuite(console);
    return RunNight(cases, night_);
  }

  Night OfProfile() {
    if (cases_.given() || !run_.empty()) {
      throw InputError(
          "--profile stands in place of CASES, --set and --run; give one or the other");
    }
    night_.gate.rank = launches_.rank;
    launches_.keep = cases_.selection.filter;
    launches_.encoding = cases_.selection.decoding.encoding;
    return RunNight(std::move(ReadProfiles({profile_}, launches_)[0]), night_);
  }

  CaseOptions cases_;
  NightOptions night_;
  LaunchFilter launches_;
  std::string history_;
  std::string run_;
  std::string profile_;
  bool is_stored_ = false;
};

class AcceptCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"accept",
            "Make the last night the baseline",
            {"tilebench accept --history history",
             "tilebench accept --history history --filter '^c3d_'"}};
  }

  void Declare(Options& options) override {
    DeclareHistory(options, history_);
    DeclareFilter(options, filter_);
  }

  Exit Run(Console& console) override {
    const Acceptance acceptance = AcceptLastNight(
        history_, filter_, [&](const std::string& warning) { console.Warn(warning); });
    console.Print(AcceptanceDocument(acceptance));
    console.PrintJson({{"format", kAcceptanceFormat},
                       {"kind", "accept"},
                       {"night", acceptance.night},
                       {"accepted", acceptance.accepted},
                       {"removed", acceptance.removed},
                       {"refused", acceptance.refused}});
    return FailIf(!acceptance.refused.empty());
  }

 private:
  std::string history_;
  std::string filter_;
};

class BaselineCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"baseline",
            "Check device times and fixed costs against a committed file, or write it",
            {"tilebench baseline nightly --check results/baseline",
             "tilebench baseline nightly --out results/baseline --overwrite"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    options.Text("--check DIR", check_,
                 "Fail if a case is slower than in this baseline, or has vanished");
    out_.Declare(options, "Write the baseline");
    DeclareThresholds(options, gate_);
  }

  Exit Run(Console& console) override {
    if (check_.empty() == out_.path.empty()) {
      throw InputError("baseline takes either --check DIR or --out DIR");
    }
    const std::unique_ptr<ResultFolder> folder = out_.Claim(kBaselineFile);
    const PreparedSuite prepared = PrepareSuite(cases_.Load(), {});
    const SuiteOptions suite = cases_.ForSuite(console);
    gate_.filter = cases_.selection.filter;
    const Night night = folder ? WriteCommittedBaseline(prepared, *folder, suite)
                               : CheckCommittedBaseline(prepared, check_, suite, gate_);

    Document document = NightDocument(night, kNightRowsOnTerminal);
    if (folder) {
      document.Add(
          Paragraph{night.failed() ? "nothing was written" : "baseline: " + night.folder.string()});
    }
    console.Print(document);
    if (console.json()) console.PrintJson(ToJson(night));
    return FailIf(night.failed());
  }

 private:
  CaseOptions cases_;
  GateOptions gate_;
  std::string check_;
  OutputFolder out_;
};

TILEBENCH_REGISTER_COMMAND(NightlyCommand);
TILEBENCH_REGISTER_COMMAND(AcceptCommand);
TILEBENCH_REGISTER_COMMAND(BaselineCommand);

}  // namespace
}  // namespace tilebench::cli
