#include "tilebench/times/analysis/detail/run_length.h"

#include <fmt/core.h>

#include <cmath>

#include "tilebench/times/analysis/statistics.h"

namespace tilebench {
namespace {

// A run is taken to be longer if kernels with this share of each side's time agree on how much.
constexpr double kAgreeingShare = 0.8;
constexpr double kAgreement = 0.1;  // how far, relatively, a ratio of counts may be from the median

double SteadyTotalUs(const RowSamples& samples) {
  return samples.steady_us.empty() ? 0 : samples.count * SampleMean(samples.steady_us);
}

// A's counts over B's, if nearly all the time is in kernels whose counts changed by that ratio.
double CommonCountRatio(const std::vector<MatchedRow>& rows) {
  std::vector<double> ratios;
  for (const MatchedRow& row : rows) {
    if (row.timed_on_both_sides()) ratios.push_back(row.a.count / row.b.count);
  }
  if (ratios.empty()) return 1;
  const double common = SampleMedian(ratios);
  double a_balance = 0;
  double b_balance = 0;
  for (const MatchedRow& row : rows) {
    const bool agrees = row.timed_on_both_sides() && row.a.count != row.b.count &&
                        std::abs(row.a.count / row.b.count / common - 1) < kAgreement;
    a_balance += SteadyTotalUs(row.a) * (agrees - kAgreeingShare);
    b_balance += SteadyTotalUs(row.b) * (agrees - kAgreeingShare);
  }
  return a_balance > 0 && b_balance > 0 ? common : 1;
}

}  // namespace

RunLengths CompareRunLengths(const SidePair& sides, const std::vector<MatchedRow>& rows,
                             std::vector<std::string>& notes) {
  if (sides.rows_stand_alone()) return {};
  if (sides.steps_known()) {
    if (sides.steps_differ()) {
      notes.push_back(fmt::format("A has {:g} steps and B has {:g}, so they are compared per step",
                                  sides.a.steps, sides.b.steps));
    }
    return {.b_scale = sides.a.steps / sides.b.steps};
  }
  const double ratio = CommonCountRatio(rows);
  if (ratio == 1) return {};
  notes.push_back(fmt::format(
      "the runs seem to differ in length: B has {:.3g} times A's launches of nearly every kernel, "
      "and there are no steps to go by, so kernels are compared per launch",
      1 / ratio));
  return {.b_scale = ratio, .guessed = true};
}

}  // namespace tilebench
