#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include <string>
#include "tilebench/tensor/rounding.h"
#include "tilebench/tensor/tensor.h"

namespace tilebench {

struct NonFiniteCounts {
  int64_t nan = 0;
  int64_t positive_infinity = 0;
  int64_t negative_infinity = 0;

  [[nodiscard]] int64_t total() const { return nan + positive_infinity + negative_infinity; }
};

struct ElementError {
  int64_t index = 0;
  double actual = 0;
  double expected = 0;
  double absolute = 0;  // infinite for an infinity or a NaN that should not be there
};

// The upper ends of the histogram's bins, in units in the last place of the output's type.
constexpr std::array<double, 10> kUlpBins = {
    0.5, 1, 2, 4, 16, 64, 1024, 0x1p14, 0x1p20, std::numeric_limits<double>::max()};

// Errors are over the elements where both values are finite. See docs/reference/precision.md.
struct Metrics {
  int64_t elements = 0;
  double max_absolute = 0;
  double mean_absolute = 0;
  double rmse = 0;
  double mare = 0;  // the largest relative error
  double mere = 0;  // the mean one
  double max_ulp = 0;
  double mean_ulp = 0;
  double balance = 0;  // the share above the rounded reference, less the share below it

  NonFiniteCounts in_actual;
  NonFiniteCounts in_expected;  // once rounded to the output's type
  int64_t non_finite_mismatches = 0;
  int64_t poison = 0;  // of the NaNs in the output

  std::array<int64_t, kUlpBins.size()> histogram{};
  std::vector<ElementError>
      worst;  // by absolute error, worst first; none that is correctly rounded
};

// Over the first `count` elements, with the same result for any thread count.
Metrics Measure(const Tensor& actual, const Tensor& expected, int64_t count,
                Rounding rounding = Rounding::kNearestEven);

// A share from 0 to 1 as "37%" or "0.02%". Never "0%" or "100%" unless that is exact.
std::string Percent(double share);

}  // namespace tilebench
