#pragma once

#include <algorithm>
#include <span>

// Vector passes over the values of one block.
namespace tilebench::precision {

// The largest finite |actual - expected| and |expected|, and whether every difference is finite.
struct Extremes {
  double error = 0;
  double magnitude = 0;
  bool all_finite = true;

  void Merge(const Extremes& other) {
    error = std::max(error, other.error);
    magnitude = std::max(magnitude, other.magnitude);
    all_finite = all_finite && other.all_finite;
  }
};

Extremes FindExtremes(std::span<const double> actual, std::span<const double> expected);

// Whether every |actual - expected| is at most `share` of its scale. A NaN never is.
bool AllWithin(std::span<const double> actual, std::span<const double> expected, double share,
               const double* scales);

}  // namespace tilebench::precision
