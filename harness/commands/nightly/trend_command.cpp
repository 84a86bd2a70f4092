#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/kernel_cells.h"
#include "tilebench/commands/common/profile_options.h"
#include "tilebench/commands/nightly/history.h"
#include "tilebench/times/analysis/compare_text.h"

namespace tilebench::cli {
namespace {

void AddStepRow(const std::string& name, const std::string& at, const StepChange& step,
                Table::Cell remark, Table& table) {
  const double ratio = step.ratio();
  table.Add({Abridged(name, kCaseNameWidth), at, FormatUs(step.before), FormatUs(step.after),
             FormatRatio(TimeRatio{ratio, ratio, ratio}), std::move(remark)});
}

Table::Cell RemarkOnStep(const StepChange& step, bool still_slower) {
  if (step.ratio() < 1) return {"faster", Tone::kGood};
  return still_slower ? Table::Cell("still slower", Tone::kBad) : Table::Cell("undone");
}

Table::Cell RemarkOnChange(const TrendChange& change) {
  if (change.device_model_changed) return {"the device model changed", Tone::kDoubtful};
  return RemarkOnStep(change.step, change.stands);
}

void PrintTrend(const Trend& trend, int64_t top, Console& console) {
  Table table({"name", "at", ">before us", ">after us", ">change", ""});
  for (const StepChange& step : trend.total.steps) {
    AddStepRow("(all kernels)", trend.nights[trend.total.nights[step.at]], step,
               RemarkOnStep(step, trend.total_still_slower), table);
  }
  for (const TrendChange& change : FirstRows(trend.changes, top)) {
    AddStepRow(Describe(change.series), change.at, change.step, RemarkOnChange(change), table);
  }
  if (!table.empty()) {
    console.Print(table);
    PrintHiddenRows(std::ssize(trend.changes), top, console);
    console.Line();
  }
  console.Line(fmt::format("steps: {}; series: {}; nights: {}; times are {}",
                           trend.changes.size() + trend.total.steps.size(), trend.series.size(),
                           trend.nights.size(), Name(trend.source)));
}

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
    for (const std::string& warning : trend.warnings) console.Warn(warning);
    if (trend.source != TimeSource::kModel && trend.nights.size() < 2 * kShortestLevel) {
      console.Warn(
          fmt::format("a step in measured times needs {} nights on each side; for fewer, use "
                      "`tilebench compare`",
                      kShortestLevel));
    }
    PrintTrend(trend, top_, console);
    if (console.json()) console.Document(ToJson(trend));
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
