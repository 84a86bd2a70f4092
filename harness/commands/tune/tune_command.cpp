#include "tilebench/commands/tune/tune.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/profile_options.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/tune/tune_view.h"

namespace tilebench::cli {
namespace {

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
    options.Texts("--knob NAME", search_.knobs, "Vary only these knobs");
    DeclareCacheState(options, cache_);
    options.Flag("--all", all_, "Show every tuning tried, and every reason for dropping one");
  }

  Exit Run(Console& console) override {
    search_.cache = cache_.value_or(CacheState::kWarm);
    const std::vector<PreparedCase> prepared = PrepareAll(cases_.Load());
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
      PrintTunedCase(tuned.back(), search_, all_, console);
    }
    PrintTuningTotal(tuned, search_, console);

    const auto failed = [](const TunedCase& each) { return each.result.failed(); };
    if (!out_.path.empty() && !std::ranges::all_of(tuned, failed)) {
      out_.Write(FormatSuite(suite, std::filesystem::absolute(out_.path).parent_path()));
      console.Line("Wrote the suite. To run it: tilebench run " + Printable(ShellWord(out_.path)));
    }
    console.Document(ToJson(tuned, search_));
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
