#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/commands/ab/ab_view.h"
#include "tilebench/commands/ab/revision_pairs.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/runner/interruption.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench::cli {
namespace {

class AbCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"ab",
            "Run two kernels, tunings or devices on the same inputs; check both and compare",
            {"tilebench ab old.json new.json",
             "tilebench ab cases.json --base origin/main --format markdown",
             "tilebench ab cases.json --a tuning.block_dim=8 --b tuning.block_dim=48",
             "tilebench ab smoke --filter add_ --b device=ascend910b4"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    options.Texts("--a KEY=VALUE", a_settings_, "Override a key in arm A, the baseline");
    options.Texts("--b KEY=VALUE", b_settings_, "Override a key in arm B");
    options.Parsed(
        "--base REV", [this](const std::string& text) { base_ = text; },
        "Arm A is the same cases at this git revision, and B the working tree");
    out_.Declare(options, "Keep the comparison and both arms' run folders");
    shared_.Declare(options);
  }

  Exit Run(Console& console) override {
    std::optional<InterruptionScope> scope;  // so that the revision's files go after Ctrl-C too
    if (base_) scope.emplace();
    const RevisionPairs arms =
        base_ ? PairWithRevision(cases_.Load(), cases_.selection, *base_, a_settings_, b_settings_)
              : RevisionPairs{.pairs = LoadPairs()};
    const auto folder = out_.Claim(kAbFile);
    SuiteOptions options = cases_.ForSuite(console);
    if (folder) options.run.timeline_spans = TimelineSpansFor(std::ssize(arms.pairs));
    AbResult result = RunAb(arms.pairs, options, shared_.compare,
                            arms.tree ? std::optional(arms.tree->revision()) : std::nullopt);
    ThrowIfInterrupted();
    std::vector<std::string>& notes = result.comparison.notes;
    notes.insert(notes.end(), arms.notes.begin(), arms.notes.end());
    if (folder) {
      WriteAb(result, folder->staging());
      folder->Publish();
    }
    const auto view = shared_.format == "markdown" ? AbSummaryDocument : AbDocument;
    shared_.Print(result.comparison, view(result, shared_.top), console);
    if (console.json()) console.PrintJson(ToJson(result));
    return FailIf(result.failed() || shared_.Fails(result.comparison));
  }

 private:
  [[nodiscard]] std::vector<ArmPair> LoadPairs() const {
    if (a_settings_.empty() && b_settings_.empty()) {
      if (cases_.selection.sources.size() != 2) {
        throw InputError(
            "ab takes two case files, or cases with --a KEY=VALUE and --b KEY=VALUE, or cases with "
            "--base REV");
      }
      const auto load = [&](size_t index) {
        CaseOptions arm = cases_;
        arm.selection.sources = {cases_.selection.sources[index]};
        return arm.Load();
      };
      const std::vector<Case> a = load(0);
      return PairArms(a, load(1));
    }
    std::vector<Case> a;
    std::vector<Case> b;
    for (const Case& spec : cases_.Load()) {
      a.push_back(spec.With(a_settings_));
      b.push_back(spec.With(b_settings_));
    }
    return PairArms(a, b);
  }

  CaseOptions cases_;
  std::vector<std::string> a_settings_;
  std::vector<std::string> b_settings_;
  std::optional<std::string> base_;
  OutputFolder out_;
  ComparisonOptions shared_;
};

TILEBENCH_REGISTER_COMMAND(AbCommand);

}  // namespace
}  // namespace tilebench::cli
