#include "tilebench/commands/common/profile_options.h"

#include <fmt/core.h>

#include "tilebench/commands/common/shared_options.h"
#include "tilebench/times/analysis/compare.h"

namespace tilebench::cli {
namespace {

constexpr const char* kThresholdHelp = "The least change that counts, such as 2.5%";

std::string ThresholdText(double fraction) { return fmt::format("{:g}%", 100 * fraction); }

// `target` is a double, or an optional one.
void DeclarePercentage(Options& options, const std::string& name, auto& target,
                       std::string_view help, std::string_view fallback) {
  const auto take = [&target](const std::string& text) { target = ParseThreshold(text); };
  options.Parsed(name + " PERCENT", take, fmt::format("{} (default: {})", help, fallback));
}

}  // namespace

void DeclareLaunchFilter(Options& options, LaunchFilter& filter) {
  DeclareFilter(options, filter.keep);
  DeclareEncoding(options, filter.encoding);
  DeclareStepAndExclude(options, filter);
}

void DeclareStepAndExclude(Options& options, LaunchFilter& filter) {
  options.Parsed(
      "--step STEPS", [&filter](const std::string& text) { filter.steps = ParseSteps(text); },
      "Take only these steps of a profile: 3, 3-7 or 3,5-7");
  options.Parsed(
      "--exclude REGEX", [&filter](const std::string& text) { filter.exclude = text; },
      "Leave out a profile's matching kernels (by name, type or case)");
}

void DeclareCacheState(Options& options, std::optional<CacheState>& cache) {
  const auto take = [&cache](const std::string& state) {
    cache = state == "warm" ? CacheState::kWarm : CacheState::kCold;
  };
  options.Choice("--cache", take, {"warm", "cold"},
                 "Use the times with a warm L2, or with an empty one (default: warm)");
}

void DeclareThreshold(Options& options, double& fraction) {
  DeclarePercentage(options, "--threshold", fraction, kThresholdHelp, ThresholdText(fraction));
}

void DeclareThreshold(Options& options, std::optional<double>& fraction) {
  DeclarePercentage(options, "--threshold", fraction, kThresholdHelp,
                    fmt::format("{} modelled, {} measured", ThresholdText(kModelledThreshold),
                                ThresholdText(kMeasuredThreshold)));
}

void DeclareFixedCostThreshold(Options& options, double& fraction) {
  DeclarePercentage(options, "--fixed-cost-threshold", fraction,
                    "The least rise in a fitted cost that counts", ThresholdText(fraction));
}

void DeclareTopRows(Options& options, int64_t& top) {
  options.Integer("--top N", top, 0, INT32_MAX, "Rows to show in each table; 0 is all")
      .ShowDefault();
}

}  // namespace tilebench::cli
