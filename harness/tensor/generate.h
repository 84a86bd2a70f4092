#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/tensor/tensor.h"

namespace tilebench {

enum class Distribution : uint8_t {
  kUniform,   // on [-1, 1]
  kPositive,  // uniform on [0, 1], so that sums do not cancel
  kTiny,      // uniform on [-0.001, 0.001]
  kNormal,    // mean 0, deviation 1
  kIntegers,  // whole numbers on [-integer_bound, integer_bound], so that sums can be exact
  kOutliers,  // uniform, with one element in 1000, and at least one, multiplied by 1000
  // Uniform, with one element in 64 a signed zero, a subnormal or the least normal number. Each
  // infinity, each end of the finite range and NaN come once, or they would swamp every long sum.
  kSpecial,
};

// "uniform", "positive", "tiny", "normal", "integers", "outliers", "special"
std::string_view Name(Distribution distribution);
std::vector<std::string> DistributionNames();
// Throws InputError with the nearest right name.
Distribution ParseDistribution(std::string_view name);

struct DataRecipe {
  uint64_t seed = 1;
  Distribution distribution = Distribution::kUniform;
  int64_t integer_bound = 2;  // lowered to what the type holds exactly
};

// Both ends are included.
struct ValueRange {
  double low = 0;
  double high = 0;
};

// The least and the greatest value of the type inside the range; whole numbers if the distribution
// is kIntegers. Throws InputError if there is none, or if the range passes the type's own.
ValueRange ValuesInside(ValueRange range, DType dtype, Distribution distribution);

// The same bits on every machine and for any thread count; each seed and `name` gives a stream of
// its own. Integer types take whole numbers up to 100 in magnitude unless the distribution is
// kIntegers, and unsigned ones drop the sign.
Tensor Generate(std::string_view name, DType dtype, const Shape& shape, const DataRecipe& recipe);
// Uniform over ValuesInside(range), but for kNormal, which spans it with four deviations each way.
Tensor GenerateInside(ValueRange range, std::string_view name, DType dtype, const Shape& shape,
                      const DataRecipe& recipe);

}  // namespace tilebench
