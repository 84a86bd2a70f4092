#pragma once

#include <algorithm>
#include <span>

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

}  // namespace tilebench::precision
