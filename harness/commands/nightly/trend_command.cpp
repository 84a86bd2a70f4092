#include <nlohmann/json.hpp>

#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/nightly/history.h"
#include "tilebench/commands/nightly/night_view.h"

namespace tilebench::cli {
namespace {

class TrendCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"trend",
            "Find the nights on which times stepped up or down",
            {"tilebench trend history", "tilebench trend profiles --filter MatMul --threshold 5%"}};
  }

  void Declare(Options& options) override {
    options.Text("DIR", folder_, "A history, or a folder with a profile for each night").Required();
    DeclareThreshold(options, threshold_);
    DeclareLaunchFilter(options, filter_);
    DeclareTopRows(options, top_);
  }

  Exit Run(Console& console) override {
    const Trend trend = TrendOfFolder(folder_, filter_, threshold_);
    console.Print(TrendDocument(trend, top_));
    if (console.json()) console.PrintJson(ToJson(trend));
    return FailIf(trend.regressed());
  }

 private:
  std::string folder_;
  LaunchFilter filter_;
  double threshold_ = kTrendThreshold;
  int64_t top_ = kDefaultTopRows;
};

TILEBENCH_REGISTER_COMMAND(TrendCommand);

}  // namespace
}  // namespace tilebench::cli
