#include "tilebench/values/precision/metrics.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include "tilebench/values/precision/detail/blocks.h"
#include "tilebench/values/precision/detail/vendor_standards.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace {

constexpr size_t kWorstKept = 5;

void CountNonFinite(double value, NonFiniteCounts& counts) {
  if (std::isnan(value)) ++counts.nan;
  if (std::isinf(value)) ++(value > 0 ? counts.positive_infinity : counts.negative_infinity);
}

void AddCounts(const NonFiniteCounts& more, NonFiniteCounts& counts) {
  counts.nan += more.nan;
  counts.positive_infinity += more.positive_infinity;
  counts.negative_infinity += more.negative_infinity;
}

// Metrics whose means are still sums.
struct MetricSums : Metrics {
  int64_t finite = 0;

  void Keep(const ElementError& error) {
    if (worst.size() == kWorstKept && error.absolute <= worst.back().absolute) return;
    worst.insert(
        std::ranges::upper_bound(worst, error.absolute, std::greater(), &ElementError::absolute),
        error);
    if (worst.size() > kWorstKept) worst.pop_back();
  }

  void Add(const Tensor& output, int64_t index, double actual, double truth, Rounding rounding) {
    const double rounded = RoundTo(truth, output.dtype(), rounding);
    if (!std::isfinite(actual) || !std::isfinite(truth) || !std::isfinite(rounded)) {
      CountNonFinite(actual, in_actual);
      CountNonFinite(rounded, in_expected);
      poison += std::isnan(actual) && precision::IsPoison(output, index);
      if (precision::Same(actual, rounded)) return;
      ++non_finite_mismatches;
      return Keep({index, actual, truth, HUGE_VAL});
    }
    const double absolute = std::abs(actual - truth);
    const double relative = precision::RelativeError(actual, truth);
    const double ulps = absolute / precision::Ulp(truth == 0 ? 1 : truth, output.dtype());
    ++finite;
    max_absolute = std::max(max_absolute, absolute);
    mean_absolute += absolute;
    rmse += absolute * absolute;
    mare = std::max(mare, relative);
    mere += relative;
    max_ulp = std::max(max_ulp, ulps);
    mean_ulp += ulps;
    ++histogram[std::lower_bound(kUlpBins.begin(), kUlpBins.end() - 1, ulps) - kUlpBins.begin()];
    if (actual == rounded) return;
    balance += actual > rounded ? 1 : -1;
    Keep({index, actual, truth, absolute});
  }

  void Merge(const MetricSums& later) {
    finite += later.finite;
    max_absolute = std::max(max_absolute, later.max_absolute);
    mean_absolute += later.mean_absolute;
    rmse += later.rmse;
    mare = std::max(mare, later.mare);
    mere += later.mere;
    max_ulp = std::max(max_ulp, later.max_ulp);
    mean_ulp += later.mean_ulp;
    balance += later.balance;
    AddCounts(later.in_actual, in_actual);
    AddCounts(later.in_expected, in_expected);
    non_finite_mismatches += later.non_finite_mismatches;
    poison += later.poison;
    for (size_t bin = 0; bin < histogram.size(); ++bin) histogram[bin] += later.histogram[bin];
    for (const ElementError& error : later.worst) Keep(error);
  }
};

}  // namespace

Metrics Measure(const Tensor& actual, const Tensor& expected, int64_t count, Rounding rounding) {
  const auto sums = precision::ReduceBlocks<MetricSums>(count, [&](MetricSums& total, Share block) {
    precision::BlockBuffer buffers[2];
    const auto values = precision::ReadBlock(actual, block, buffers[0]);
    const auto truth = precision::ReadBlock(expected, block, buffers[1]);
    for (int64_t i = 0; i < block.size(); ++i) {
      total.Add(actual, block.begin + i, values[i], truth[i], rounding);
    }
  });
  Metrics metrics = sums;
  metrics.elements = count;
  for (double* mean : {&metrics.mean_absolute, &metrics.rmse, &metrics.mere, &metrics.mean_ulp,
                       &metrics.balance}) {
    *mean /= std::max<int64_t>(sums.finite, 1);
  }
  metrics.rmse = std::sqrt(metrics.rmse);
  return metrics;
}

std::string Percent(double share) {
  if (share > 0.99 && share < 1) return "over 99%";
  if (share > 0 && share < 0.0001) return "under 0.01%";
  if (share > 0 && share < 0.1) return fmt::format("{:.2g}%", 100 * share);
  return fmt::format("{:.0f}%", 100 * share);
}

}  // namespace tilebench
