#include "tilebench/values/diagnosis/subject.h"

#include <algorithm>
#include <cmath>

#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace {

// It stands for the size of partial sums, and one huge element cannot raise it.
double MedianMagnitude(const Tensor& tensor) {
  constexpr int64_t kSampled = 4096;
  std::vector<double> magnitudes;
  for (const int64_t index : precision::SampleIndices(tensor.size(), kSampled)) {
    const double magnitude = std::abs(tensor.At(index));
    if (magnitude > 0 && std::isfinite(magnitude)) magnitudes.push_back(magnitude);
  }
  return magnitudes.empty() ? 0 : precision::MedianOf(magnitudes);
}

}  // namespace

Subject BareSubject(Tensor actual, Tensor expected) {
  constexpr double kLongSumError = 0x1p-12;  // sqrt(K) u for 2^24 terms in float32
  Tolerance tolerance = DefaultTolerance(actual.dtype());
  if (IsFloat(actual.dtype())) {
    // The reference may be the coarser of the two.
    tolerance.rtol = std::max(tolerance.rtol, DefaultTolerance(expected.dtype()).rtol);
    tolerance.atol = kLongSumError * MedianMagnitude(expected) + precision::Ulp(0, actual.dtype());
  }
  return {.actual = std::move(actual),
          .expected = {.values = std::move(expected)},
          .tolerance = tolerance,
          .looks_inside_tolerance = true};
}

}  // namespace tilebench
