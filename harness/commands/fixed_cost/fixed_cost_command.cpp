#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/fixed_cost/fixed_cost_view.h"
#include "tilebench/times/records/read_profile.h"
#include "tilebench/toolkit/project/project.h"

namespace tilebench::cli {
namespace {

class FixedCostCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"fixed-cost",
            "Measure what each block costs to start: sweep cases, or screen a profile",
            {"tilebench fixed-cost cases.json --out results/costs",
             "tilebench fixed-cost cases.json --baseline results/costs",
             "tilebench fixed-cost kernel_details.csv"}};
  }

  void Declare(Options& options) override {
    constexpr int64_t kMaxCores = 4096;
    cases_.Declare(options, "CASES",
                   "Case files, projects' folders or shipped suites; or one profile");
    out_.Declare(options, "Keep the result, to be a baseline");
    options.Text("--baseline DIR", baseline_, "Fail if a cost has risen since that result");
    DeclareThreshold(options, threshold_);
    options.Integers("--block-dims N,N,...", sweep_.block_dims, 1, kMaxBlockDim,
                     "Sweep these program counts");
    options.Flag("--quick", sweep_.quick, "Sweep only half a wave, and 1, 2, 4 and 8 whole ones");
    DeclareNoVerify(options, sweep_.verify);
    options.Flag("--all", all_, "Show every sweep's points; of a profile, every kernel");
    options.Integer(
        "--cores N", cores_, 1, kMaxCores,
        "For a profile: the number of cores (default: inferred, else 24 cube and 48 vector)");
    DeclareStepAndExclude(options, filter_);
  }

  Exit Run(Console& console) override {
    const std::vector<std::string>& sources = cases_.selection.sources;
    const std::vector<std::string> suites = ShippedSuiteNames();
    filter_.encoding = cases_.selection.decoding.encoding;
    const bool is_profile = sources.size() == 1 && std::ranges::count(suites, sources[0]) == 0 &&
                            !project::IsProject(sources[0]) &&
                            LooksLikeProfile(sources[0], filter_.encoding);
    return is_profile ? Screen(console) : Sweep(console);
  }

 private:
  Exit Screen(Console& console) {
    const Selection& selection = cases_.selection;
    if (!out_.path.empty() || !baseline_.empty() || !selection.settings.empty() ||
        !sweep_.block_dims.empty() || sweep_.quick) {
      throw InputError(Printable(selection.sources[0]) +
                       ": a profile can only be screened; --out, --baseline, --set, --block-dims "
                       "and --quick need cases");
    }
    filter_.keep = selection.filter;
    const Profile profile = std::move(ReadProfiles({selection.sources[0]}, filter_)[0]);
    const FixedCostScreens screens = ScreenForFixedCost(profile, static_cast<int>(cores_));
    console.Print(ScreensDocument(screens, all_));
    if (console.json()) console.PrintJson(ToJson(screens, all_));
    return Exit::kOk;
  }

  Exit Sweep(Console& console) {
    if (cores_ > 0 || !filter_.steps.empty() || !filter_.exclude.empty() || filter_.rank) {
      throw InputError(
          "--cores, --rank, --step and --exclude are for a profile; leave them out of a sweep");
    }
    std::optional<FixedCostBaseline> baseline;
    if (!baseline_.empty()) {
      baseline = ReadFixedCostBaseline(baseline_);
      sweep_.fit_to = FittedProgramsOf(*baseline);
    }
    const std::vector<PreparedCase> prepared = PrepareAll(cases_.LoadWithoutPrograms(
        "fixed-cost varies the block count, which a program sets itself"));
    const auto folder = out_.Claim(kFixedCostFile);

    FixedCostReport report = {SweepFixedCost(prepared, cases_.ForSuite(console), sweep_)};
    if (baseline) report.changes = GateFixedCost(report.cases, *baseline, threshold_);
    if (folder) {
      WriteDocument(folder->staging() / kFixedCostFile, report);
      folder->Publish();
    }
    console.Print(FixedCostDocument(report, all_ || report.cases.size() == 1));
    console.PrintJson(ToJson(report));
    return FailIf(std::ranges::any_of(report.cases, &FixedCostCase::failed) ||
                  std::ranges::any_of(report.changes, &FixedCostChange::regressed));
  }

  CaseOptions cases_;
  FixedCostOptions sweep_;
  LaunchFilter filter_;
  OutputFolder out_;
  std::string baseline_;
  double threshold_ = kFixedCostThreshold;
  int64_t cores_ = 0;
  bool all_ = false;
};

TILEBENCH_REGISTER_COMMAND(FixedCostCommand);

}  // namespace
}  // namespace tilebench::cli
