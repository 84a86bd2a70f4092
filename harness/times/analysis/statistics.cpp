#include "tilebench/times/analysis/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tilebench {
namespace {

// Each turns its statistic into a standard deviation, if the data are normal.
constexpr double kQnToDeviation = 2.2219;
constexpr double kMadToDeviation = 1.4826;

double NthSmallest(std::vector<double>& values, size_t n) {
  std::ranges::nth_element(values, values.begin() + n);
  return values[n];
}

double RobustDeviation(std::span<const double> values, double median) {
  std::vector<double> distances(values.begin(), values.end());
  for (double& distance : distances) distance = std::abs(distance - median);
  return kMadToDeviation * SampleMedian(std::move(distances));
}

}  // namespace

double LogOfUs(double us) { return std::log(std::max(us, kLeastUs)); }

double SampleMean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double SampleMedian(std::vector<double> values) {
  const size_t half = values.size() / 2;
  const double upper = NthSmallest(values, half);
  if (values.size() % 2 == 1) return upper;
  return (*std::max_element(values.begin(), values.begin() + half) + upper) / 2;
}

double SampleVariance(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double mean = SampleMean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / (values.size() - 1);
}

double QnScale(std::span<const double> values) {
  std::vector<double> gaps;
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t j = 0; j < i; ++j) gaps.push_back(std::abs(values[i] - values[j]));
  }
  return gaps.empty() ? 0 : kQnToDeviation * NthSmallest(gaps, gaps.size() / 4);
}

double BiweightMean(std::span<const double> values) {
  constexpr size_t kLeastValues = 7;
  constexpr double kReachInDeviations = 4;
  constexpr int kRounds = 3;
  double centre = SampleMedian({values.begin(), values.end()});
  const double reach = kReachInDeviations * RobustDeviation(values, centre);
  if (values.size() < kLeastValues || reach == 0) return centre;
  for (int round = 0; round < kRounds; ++round) {
    double weights = 0;
    double weighted = 0;
    for (const double value : values) {
      const double distance = (value - centre) / reach;
      const double root = std::max(1 - distance * distance, 0.0);
      weights += root * root;
      weighted += root * root * (value - centre);
    }
    centre += weighted / weights;
  }
  return centre;
}

// For each freedom, the scale is found by expectation maximisation from the last one's.
StudentFit FitStudent(std::span<const double> values, double most_freedom) {
  constexpr int kRounds = 6;
  constexpr double kPlausibleLoss = 1.35;  // of log likelihood: a one-sided 95% bound
  constexpr double kLeastVariance = 1e-12;
  std::vector<double> squares;
  squares.reserve(values.size());
  for (const double value : values) squares.push_back(value * value);
  double variance = std::max(SampleMedian(squares), kLeastVariance);
  std::vector<StudentFit> fits;
  for (const double freedom : {1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0}) {
    if (freedom > most_freedom) break;
    for (int round = 0; round < kRounds; ++round) {
      double weights = 0;
      double weighted = 0;
      for (const double square : squares) {
        const double weight = 1 / (freedom * variance + square);
        weights += weight;
        weighted += weight * square;
      }
      variance = std::max(weighted / weights, kLeastVariance);
    }
    double log_likelihood =
        squares.size() * std::log(std::tgamma((freedom + 1) / 2) / std::tgamma(freedom / 2) /
                                  std::sqrt(freedom * std::numbers::pi * variance));
    for (const double square : squares) {
      log_likelihood -= (freedom + 1) / 2 * std::log(1 + square / (freedom * variance));
    }
    if (!fits.empty() && log_likelihood < fits.back().log_likelihood) break;  // it has one peak
    fits.push_back({std::sqrt(variance), freedom, log_likelihood});
  }
  const double best = fits.back().log_likelihood;
  StudentFit fit = *std::ranges::find_if(
      fits, [&](const StudentFit& one) { return !(one.log_likelihood < best - kPlausibleLoss); });
  fit.log_likelihood = best;
  return fit;
}

UncertainValue TrimmedMean(std::vector<double> values) {
  const size_t count = values.size();
  const size_t cut = count / 5;
  const double kept = count - 2 * cut;
  std::ranges::sort(values);
  const double mean = SampleMean(std::span(values).subspan(cut, count - 2 * cut));
  std::fill_n(values.begin(), cut, values[cut]);
  std::fill_n(values.rbegin(), cut, values[count - 1 - cut]);
  return {mean, SampleVariance(values) * (count - 1) / (kept * (kept - 1)), kept - 1};
}

double TrimmedMeanOrMedian(std::vector<double> values) {
  constexpr size_t kLeastToTrim = 5;
  return values.size() < kLeastToTrim ? SampleMedian(std::move(values))
                                      : TrimmedMean(std::move(values)).value;
}

UncertainValue Difference(const UncertainValue& b, const UncertainValue& a) {
  const double variance = a.variance + b.variance;
  const double spread = a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom;
  return {b.value - a.value, variance,
          spread > 0 ? variance * variance / spread : a.freedom + b.freedom};
}

double Margin(const UncertainValue& estimate, double tail) {
  if (estimate.variance == 0) return 0;
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, InDoubles> student(estimate.freedom);
  return quantile(complement(student, tail)) * std::sqrt(estimate.variance);
}

int64_t CountSlowStarts(std::span<const double> durations) {
  constexpr size_t kLeastLaunches = 5;
  // A slow start passes the median by both: this share of it, and this many robust deviations.
  constexpr double kLeastExcess = 0.25;
  constexpr double kLeastDeviations = 6;
  if (durations.size() < kLeastLaunches) return 0;
  const double median = SampleMedian({durations.begin(), durations.end()});
  const double deviation = RobustDeviation(durations, median);
  const double limit = median + std::max(kLeastExcess * median, kLeastDeviations * deviation);
  const auto first = durations.first(std::max<size_t>(1, durations.size() / 10));
  return std::ranges::find_if(first, [&](double us) { return us <= limit; }) - first.begin();
}

}  // namespace tilebench
