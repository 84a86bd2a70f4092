#include "reference/detail/blocks.h"

#include <array>
#include <numeric>

#include "tilebench/tensor/convert.h"

namespace tilebench::reference {

void Widen(const Tensor& tensor, int64_t first, int64_t count, double* target) {
  ToDoubles(tensor.dtype(), tensor.data() + first * SizeOf(tensor.dtype()), count, target);
}

void WidenBlock(const Tensor& tensor, int64_t pitch, Share rows, Share columns, double* target) {
  if (columns.size() == pitch) {
    return Widen(tensor, rows.begin * pitch, rows.size() * pitch, target);
  }
  for (int64_t row = rows.begin; row < rows.end; ++row, target += columns.size()) {
    Widen(tensor, row * pitch + columns.begin, columns.size(), target);
  }
}

double SumOfSquares(const double* values, int64_t count) {
  std::array<double, 8> lanes = {};  // independent sums, which the compiler may vectorise
  int64_t at = 0;
  for (; at + std::ssize(lanes) <= count; at += std::ssize(lanes)) {
    for (size_t i = 0; i < lanes.size(); ++i) lanes[i] += values[at + i] * values[at + i];
  }
  double sum = std::accumulate(lanes.begin(), lanes.end(), 0.0);
  for (; at < count; ++at) sum += values[at] * values[at];
  return sum;
}

double SumOfFiniteSquares(const double* values, int64_t count) {
  double sum = SumOfSquares(values, count);
  if (std::isfinite(sum)) return sum;
  sum = 0;
  for (int64_t i = 0; i < count; ++i) AddFiniteSquares(values + i, 1, &sum);
  return sum;
}

void AddFiniteSquares(const double* values, int64_t count, double* sums) {
  for (int64_t i = 0; i < count; ++i) {
    const double value = FiniteOrZero(values[i]);
    sums[i] += value * value;
  }
}

Tensor TakeSquareRoots(Tensor sums) {
  for (double& sum : sums.elements<double>()) sum = std::sqrt(sum);
  return sums;
}

}  // namespace tilebench::reference
