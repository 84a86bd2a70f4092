#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tilebench/base/arithmetic.h"
#include "tilebench/tensor/tensor.h"

// Cutting tensors into blocks that stay in cache, and the sums taken over such a block.
namespace tilebench::reference {

// [0, total) in the fewest even parts of at most `most` items.
class Cut {
 public:
  Cut(int64_t total, int64_t most) : total_(total), parts_(CeilDiv(total, most)) {}

  [[nodiscard]] int64_t parts() const { return parts_; }
  [[nodiscard]] int64_t longest() const { return parts_ == 0 ? 0 : CeilDiv(total_, parts_); }
  [[nodiscard]] Share operator[](int64_t part) const { return EvenShare(total_, parts_, part); }

 private:
  int64_t total_;
  int64_t parts_;
};

// The outputs, among `outputs`, for which output * stride + offset lies in [0, extent).
inline Share OutputsInside(Share outputs, int64_t stride, int64_t offset, int64_t extent) {
  const auto first_reaching = [&](int64_t place) {
    return std::clamp(CeilDiv(std::max<int64_t>(place - offset, 0), stride), outputs.begin,
                      outputs.end);
  };
  return {first_reaching(0), first_reaching(extent)};
}

inline double* DoublesOf(const Tensor& tensor) { return tensor.elements<double>().data(); }

// Converts `count` elements from `first` on.
void Widen(const Tensor& tensor, int64_t first, int64_t count, double* target);
// Converts a block of the tensor, seen as a matrix `pitch` wide, to a dense matrix.
void WidenBlock(const Tensor& tensor, int64_t pitch, Share rows, Share columns, double* target);

// Non-finite terms have no rounding error to bound, so magnitudes leave them out.
inline double FiniteOrZero(double value) { return std::abs(value) < HUGE_VAL ? value : 0; }
double SumOfSquares(const double* values, int64_t count);
double SumOfFiniteSquares(const double* values, int64_t count);
// sums[i] += the square of values[i], if that is finite.
void AddFiniteSquares(const double* values, int64_t count, double* sums);
// In place; returns its argument.
Tensor TakeSquareRoots(Tensor sums);

// Element by element over rows of `count` doubles, with the same bits on every SIMD target.

// sums[i] += terms[i]
void AddRow(const double* terms, int64_t count, double* sums);
// sums[i] += left[i] * right[i]
void AddRowProducts(const double* left, const double* right, int64_t count, double* sums);
// largest[i] = max(largest[i], |values[i]|), where that is finite.
void KeepLargestFinite(const double* values, int64_t count, double* largest);

}  // namespace tilebench::reference
