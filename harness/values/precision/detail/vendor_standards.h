#pragma once

#include <cstdint>
#include <string>

#include <cmath>
#include "tilebench/tensor/dtype.h"
#include "tilebench/values/precision/allowance.h"
#include "tilebench/values/precision/verdict.h"

// The vendor's three standards, for outputs of a float type. Each judges `count` leading elements.
namespace tilebench::precision {

// The constants of the vendor's standards. docs/reference/precision.md gives their sources.
struct VendorLimits {
  double threshold;  // single benchmark: on MERE, and ten times it on MARE
  double rtol;       // mixed tolerance
  double atol;
  double cap;          // on the largest error, unless kMixedCapUlps is more
  double small_value;  // dual benchmark: below this, errors are counted, not measured
  double small_error;
};

constexpr double kMixedCapUlps = 32;
constexpr double kMixedBadFraction = 0.01;

// For a float type. The vendor has no row for float64, which takes float32's.
constexpr VendorLimits LimitsOf(DType dtype, bool hf32 = false) {
  if (dtype == DType::kFloat16) return {0x1p-10, 0x1p-9, 0x1p-9, 0.1, 0x1p-11, 0x1p-16};
  if (dtype == DType::kBfloat16) return {0x1p-7, 0x1p-6, 0x1p-6, 1, 0x1p-8, 0x1p-16};
  if (hf32) return {0x1p-11, 0x1p-9, 0x1p-10, 0.1, 0x1p-12, 0x1p-28};
  return {0x1p-13, 0x1p-10, 0x1p-16, 0.01, 0x1p-14, 0x1p-30};
}

// The vendor's relative error.
constexpr double kRelativeErrorGuard = 1e-7;
inline double RelativeError(double actual, double expected) {
  return std::abs(actual - expected) / (std::abs(expected) + kRelativeErrorGuard);
}

struct Outcome {
  bool passed = true;
  Tally tally;
  std::string reason;
};

Outcome JudgeSingle(const Tensor& actual, const Expected& expected, int64_t count);
Outcome JudgeMixed(const Tensor& actual, const Expected& expected, int64_t count);
Outcome JudgeDual(const Tensor& actual, const Expected& expected, int64_t count,
                  const Criteria& criteria);

// What a standard allows one element. For the dual benchmark, which has no such rule, the least
// that it would allow.
Tolerance ElementTolerance(Standard standard, const Expected& expected, DType dtype);

}  // namespace tilebench::precision
