#include "tilebench/precision/allowance.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tilebench/precision/detail/blocks.h"
#include "tilebench/precision/detail/scan.h"
#include "tilebench/precision/numbers.h"
#include "tilebench/precision/terms.h"

namespace tilebench::precision {
namespace {

// Multiplies `values`, which stand for `block` of a tensor of `shape`, by one magnitude factor.
void MultiplyByFactor(const Tensor& factor, const Shape& shape, Share block, double* values) {
  const double* entries = factor.elements<const double>().data();
  const int64_t width = shape.empty() ? 1 : shape.back();
  const int64_t entries_per_row = shape.empty() ? 1 : factor.shape().back();
  const int64_t step = width / entries_per_row;
  for (int64_t at = block.begin; at < block.end;) {
    int64_t row = at / width;
    const int64_t begin = at - row * width;
    const int64_t end = std::min(width, begin + block.end - at);
    const double* entry = entries;
    int64_t stride = entries_per_row;
    for (int axis = std::ssize(shape) - 2; axis >= 0; --axis) {
      const int64_t extent = factor.shape()[axis];
      if (extent > 1) entry += row % shape[axis] * extent / shape[axis] * stride;
      row /= shape[axis];
      stride *= extent;
    }
    entry += begin / step;
    for (int64_t column = begin, left = step - begin % step; column < end; ++column) {
      *values++ *= *entry;
      if (--left == 0) {
        left = step;
        ++entry;
      }
    }
    at += end - begin;
  }
}

bool SameBytes(const Tensor& a, const Tensor& b, Share block) {
  const int64_t bytes = SizeOf(a.dtype());
  return std::memcmp(a.data() + block.begin * bytes, b.data() + block.begin * bytes,
                     block.size() * bytes) == 0;
}

bool IsCorrectlyRounded(const Tensor& output, Share block, std::span<const double> truth) {
  BlockBuffer rounded;
  const int64_t bytes = SizeOf(output.dtype());
  FromDoubles(truth.data(), block.size(), output.dtype(), rounded.data());
  return std::memcmp(rounded.data(), output.data() + block.begin * bytes, block.size() * bytes) ==
         0;
}

double SumWithoutPadding(const Formula& formula, int64_t element, const Terms& terms) {
  const TermWalk walk = formula.walk(element);
  const std::vector<int64_t> left = OperandIndices(walk, &TermOffset::left);
  const std::vector<int64_t> right = OperandIndices(walk, &TermOffset::right);
  double sum = 0;
  for (int64_t i = 0; i < terms.size(); ++i) sum += left[i] >= 0 && right[i] >= 0 ? terms[i] : 0;
  return sum;
}

}  // namespace

Allowance::Allowance(const Expected& expected, DType dtype)
    : expected_(expected), dtype_(dtype), bound_(expected) {}

Allowance::Allowance(const Expected& expected, DType dtype, const Tolerance& tolerance)
    : expected_(expected), dtype_(dtype), tolerance_(tolerance) {}

void Allowance::FillMagnitudes(Share block, double* magnitudes) const {
  std::fill_n(magnitudes, block.size(), expected_.magnitude.empty() ? 0.0 : 1.0);
  for (const Tensor& factor : expected_.magnitude)
    MultiplyByFactor(factor, expected_.values.shape(), block, magnitudes);
}

double Allowance::Magnitude(int64_t index) const {
  double magnitude = 0;
  FillMagnitudes({index, index + 1}, &magnitude);
  return magnitude;
}

double Allowance::MarginAt(double truth, double magnitude) const {
  if (!std::isfinite(truth)) return 0;
  return bound_ ? bound_->Error(truth, magnitude)
                : tolerance_.atol + tolerance_.rtol * std::abs(truth);
}

double Allowance::Margin(int64_t index, double truth) const {
  return MarginAt(truth, Magnitude(index));
}

bool Allowance::Within(double actual, double truth, double margin, Rounding mode) const {
  if (std::isnan(actual) || std::isnan(truth)) return Same(actual, RoundTo(truth, dtype_));
  if (std::abs(actual - truth) <= margin) return true;
  if (!bound_) return actual == RoundTo(truth, dtype_, mode);
  if (actual >= RoundTo(truth - margin, dtype_, mode) &&
      actual <= RoundTo(truth + margin, dtype_, mode))
    return true;
  // A lone product is rounded to the accumulator first, and then again.
  return IsFloat(expected_.accumulator) && SizeOf(expected_.accumulator) >= SizeOf(dtype_) &&
         !expected_.magnitude.empty() &&
         actual == RoundTo(RoundTo(truth, expected_.accumulator), dtype_, mode);
}

bool Allowance::HasExtremeOperands() const {
  std::call_once(operands_read_, [this] {
    const int bits = expected_.operand_fraction_bits;
    for (const Tensor& operand : expected_.formula.operands) {
      // On this thread alone: a worker that waits here must not be handed the waiting work again.
      Extremes extremes;
      BlockBuffer buffer;
      for (int64_t at = 0; at < operand.size(); at += kBlockElements) {
        const auto values =
            ReadBlock(operand, {at, std::min(at + kBlockElements, operand.size())}, buffer);
        extremes.Merge(FindExtremes(values, values));
      }
      has_extreme_operands_ |=
          !extremes.all_finite ||
          (bits > 0 && std::isinf(RoundTo(extremes.magnitude, Hf32Format(bits))));
    }
  });
  return has_extreme_operands_;
}

// A sound kernel and the reference can disagree on what is finite. Partial sums may overflow, an
// operand may round up to infinity, and padding may be skipped or be a zero that meets an infinity.
bool Allowance::AdmitsNonFinite(int64_t index, double actual, double truth) const {
  const bool from_non_finite =
      IsFloat(dtype_) ? !std::isfinite(actual)
                      : actual == 0 || actual == Lowest(dtype_) || actual == Highest(dtype_);
  if (expected_.magnitude.empty() || (!from_non_finite && !std::isnan(truth))) return false;
  const auto overflows = [&](double sum) {
    return from_non_finite && bound_ && !std::isnan(sum) &&
           bound_->MayOverflow(sum, Magnitude(index));
  };
  if (overflows(truth)) return true;
  if (!expected_.formula.defined() || !HasExtremeOperands()) return false;

  Terms padded = TermsOf(expected_.formula, index);
  if (const int bits = expected_.operand_fraction_bits; bits > 0)
    padded = padded.Rounded(Hf32Format(bits));
  return std::ranges::any_of(
      std::array{padded.Sum(), SumWithoutPadding(expected_.formula, index, padded)},
      [&](double sum) {
        return Within(actual, sum, Margin(index, sum), expected_.rounding) || overflows(sum);
      });
}

bool Allowance::Admits(int64_t index, double actual, double truth) const {
  return Within(actual, truth, Margin(index, truth), expected_.rounding) ||
         AdmitsNonFinite(index, actual, truth);
}

int64_t Allowance::MarkBad(const Tensor& output, Share block, std::span<const double> actual,
                           std::span<const double> truth, uint8_t* bad) const {
  std::fill_n(bad, block.size(), 0);
  const bool same_type = expected_.values.dtype() == dtype_;
  if (same_type ? SameBytes(output, expected_.values, block)
                : expected_.rounding == Rounding::kNearestEven &&
                      IsCorrectlyRounded(output, block, truth)) {
    return 0;
  }
  BlockBuffer magnitudes;
  FillMagnitudes(block, magnitudes.data());
  int64_t count = 0;
  for (int64_t i = 0; i < block.size(); ++i) {
    const int64_t index = block.begin + i;
    const double margin = MarginAt(truth[i], magnitudes[i]);
    bool admitted = std::abs(actual[i] - truth[i]) <= margin;
    if (same_type && !IsFloat(dtype_) && margin == 0) {
      admitted = SameBytes(output, expected_.values, {index, index + 1});  // a double drops bits
    } else if (!admitted && !(std::isnan(actual[i]) && IsPoison(output, index))) {
      admitted = Within(actual[i], truth[i], margin, expected_.rounding) ||
                 AdmitsNonFinite(index, actual[i], truth[i]);
    }
    bad[i] = admitted ? 0 : 1;
    count += bad[i];
  }
  return count;
}

}  // namespace tilebench::precision
