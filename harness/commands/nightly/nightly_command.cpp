#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/profile_options.h"
#include "tilebench/commands/nightly/night_view.h"
#include "tilebench/commands/nightly/run_night.h"
#include "tilebench/commands/report/report.h"

namespace tilebench::cli {
namespace {

class NightlyCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"nightly",
            "Run and verify cases, hold them to the baseline, and store the night's reports",
            {"tilebench nightly nightly --history history",
             "tilebench nightly cases.json --run merged --history history",
             "tilebench nightly --profile tonight/kernel_details.csv --history chip-history"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    DeclareHistory(options, history_);
    options.Text("--run DIR", run_, "Take the cases' results from this run folder");
    options.Text("--profile PROFILE", profile_, "Gate a real chip's profile instead of cases");
    DeclareStepAndExclude(options, launches_);
    DeclareThresholds(options, night_.gate);
    DeclareNoFigures(options, night_.figures);
  }

  Exit Run(Console& console) override {
    night_.history = history_;
    night_.run = run_;
    night_.gate.filter = cases_.selection.filter;
    night_.gate.exclude = launches_.exclude;
    night_.warn = [&console](const std::string& warning) { console.Warn(warning); };
    const Night night = profile_.empty() ? OfCases(console) : OfProfile();

    PrintNight(night, console);
    if (std::ranges::any_of(night.cases, CanBeAccepted, &NightCase::verdict)) {
      console.Line("if that is intended: tilebench accept --history " + ShellWord(history_));
    }
    console.Line("report: " + (night.folder / kReportFile).string());
    if (console.json()) console.Document(ToJson(night));
    return FailIf(night.failed());
  }

 private:
  Night OfCases(Console& console) {
    if (!launches_.steps.empty() || !launches_.exclude.empty()) {
      throw InputError("--step and --exclude are for --profile; pick cases with --filter");
    }
    const std::vector<PreparedCase> prepared = PrepareAll(cases_.Load());
    night_.suite = cases_.ForSuite(console);
    return RunNight(prepared, night_);
  }

  Night OfProfile() {
    if (cases_.given() || !run_.empty()) {
      throw InputError(
          "--profile stands in place of CASES, --set and --run; give one or the other");
    }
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
};

TILEBENCH_REGISTER_COMMAND(NightlyCommand);

}  // namespace
}  // namespace tilebench::cli
