#include "tilebench/times/analysis/detail/significance.h"

#include <algorithm>
#include <cmath>

namespace tilebench {
namespace {

constexpr double kShownTail = 0.025;  // on each side of the 95% interval
constexpr double kEquivalenceTail = 0.05;
constexpr double kRoundingError = 1e-12;
constexpr double kWidestLogMargin = 20;  // keeps an interval finite

}  // namespace

JudgedChange JudgeChange(const UncertainValue& log_ratio, double alarm_rate, double threshold) {
  const double centre = std::abs(log_ratio.value) < kRoundingError ? 0 : log_ratio.value;
  const auto factor = [&](double tail) {
    return std::exp(std::min(Margin(log_ratio, tail), kWidestLogMargin));
  };
  const double value = std::exp(centre);
  const double shown = factor(kShownTail);
  const TimeRatio ratio{value, value / shown, value * shown};
  const double most = 1 + threshold + kRoundingError;
  const double least = 1 - threshold - kRoundingError;
  if (value > most || value < least) {
    const bool real = std::max(value, 1 / value) > factor(alarm_rate);
    const TimingVerdict direction =
        value > 1 ? TimingVerdict::kRegression : TimingVerdict::kImprovement;
    return {real ? direction : TimingVerdict::kUnresolved, ratio};
  }
  // Identical times are one run read twice, whatever noise is assumed.
  const double doubt = centre == 0 ? 1 : factor(kEquivalenceTail);
  const bool within = value * doubt <= most && value / doubt >= least;
  return {within ? TimingVerdict::kUnchanged : TimingVerdict::kUnresolved, ratio};
}

void TimeSums::Sum::Add(double launches, const UncertainValue& log_us) {
  const double term_us = launches * std::exp(log_us.value);
  const double term_variance = term_us * term_us * log_us.variance;
  us += term_us;
  variance += term_variance;
  weighted_freedom += term_variance * log_us.freedom;
}

// A sum of heavy-tailed terms is as heavy-tailed as they are, so their freedoms do not add up.
UncertainValue TimeSums::Sum::Log(const UncertainValue& least) const {
  const double relative = variance / (us * us);
  if (least.variance > relative) return {std::log(us), least.variance, least.freedom};
  return {std::log(us), relative, variance > 0 ? weighted_freedom / variance : 1};
}

UncertainValue TimeSums::LogRatio(const UncertainValue& a_least,
                                  const UncertainValue& b_least) const {
  return Difference(b_.Log(b_least), a_.Log(a_least));
}

}  // namespace tilebench
