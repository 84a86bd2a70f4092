#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/nightly/committed_baseline.h"
#include "tilebench/commands/nightly/night_view.h"

namespace tilebench::cli {
namespace {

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
    const std::vector<PreparedCase> prepared = PrepareAll(cases_.Load());
    const SuiteOptions suite = cases_.ForSuite(console);
    gate_.filter = cases_.selection.filter;
    const Night night = folder ? WriteCommittedBaseline(prepared, *folder, suite)
                               : CheckCommittedBaseline(prepared, check_, suite, gate_);

    PrintNight(night, console);
    if (folder) {
      console.Line(night.failed() ? "nothing was written" : "baseline: " + night.folder.string());
    }
    if (console.json()) console.Document(ToJson(night));
    return FailIf(night.failed());
  }

 private:
  CaseOptions cases_;
  GateOptions gate_;
  std::string check_;
  OutputFolder out_;
};

TILEBENCH_REGISTER_COMMAND(BaselineCommand);

}  // namespace
}  // namespace tilebench::cli
