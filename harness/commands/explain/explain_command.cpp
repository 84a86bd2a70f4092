#include "tilebench/commands/explain/explain.h"

#include <nlohmann/json.hpp>

#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/explain/explain_view.h"

namespace tilebench::cli {
namespace {

class ExplainCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"explain",
            "Show where a case's time goes, and what would help",
            {"tilebench explain cases.json", "tilebench explain nightly --filter c3d_conv3b",
             "tilebench explain --set op=addcustom --set 'params.shape=[4096,1024]'"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    options.Flag("--quick", quick_, "Do not try each knob at its other values");
  }

  Exit Run(Console& console) override {
    std::vector<CaseExplanation> explanations;
    bool failed = false;
    for (const PreparedCase& prepared : PrepareAll(cases_.Load())) {
      explanations.push_back(Explain(prepared, cases_.ForSuite(console), {.try_knobs = !quick_}));
      PrintExplanation(explanations.back(), console);
      failed |= explanations.back().result.failed();
    }
    console.Line("Times and gains are modelled, and gains do not add up. No values were checked.");
    console.Document(ToJson(explanations));
    return FailIf(failed);
  }

 private:
  CaseOptions cases_;
  bool quick_ = false;
};

TILEBENCH_REGISTER_COMMAND(ExplainCommand);

}  // namespace
}  // namespace tilebench::cli
