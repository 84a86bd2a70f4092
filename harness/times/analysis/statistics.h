#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tilebench {

// Stands in for a time of zero wherever one is divided by, or its logarithm taken.
constexpr double kLeastUs = 1e-9;
double LogOfUs(double us);

// These take at least one value.
double SampleMean(std::span<const double> values);
double SampleMedian(std::vector<double> values);

// Unbiased; 0 for fewer than two values.
double SampleVariance(std::span<const double> values);

// Rousseeuw and Croux's Qn: a standard deviation from the closest quarter of all pairs. It needs no
// centre, so it holds up when many of the values have moved together. Quadratic in their number.
double QnScale(std::span<const double> values);

// Tukey's biweight, which gives far outliers no weight at all; of fewer than seven values, the
// median. Takes at least one.
double BiweightMean(std::span<const double> values);

// Student's distribution about zero.
struct StudentFit {
  double scale = 1;
  double freedom = 1;
  double log_likelihood = 0;
};
// The one with the heaviest tails that these values do not speak against, among a few degrees of
// freedom from 1 to `most_freedom`. The likelihood is that of the best one.
StudentFit FitStudent(std::span<const double> values, double most_freedom);

// An estimate, its variance, and the degrees of freedom of that variance.
struct UncertainValue {
  double value = 0;
  double variance = 0;
  double freedom = 1;
};

// The mean of the middle 60%, with Yuen's variance. Takes at least two values.
UncertainValue TrimmedMean(std::vector<double> values);

// That mean; of fewer than five values, the median. Takes at least one.
double TrimmedMeanOrMedian(std::vector<double> values);

// b - a for independent estimates, with Welch and Satterthwaite's degrees of freedom.
UncertainValue Difference(const UncertainValue& b, const UncertainValue& a);

// How far from the estimate the truth lies, in one given direction, with probability `tail`.
double Margin(const UncertainValue& estimate, double tail);

// How many of the first launches are far slower than the rest, as when caches and code are cold: a
// tenth of them at most, and none of fewer than five.
int64_t CountSlowStarts(std::span<const double> durations);

}  // namespace tilebench
