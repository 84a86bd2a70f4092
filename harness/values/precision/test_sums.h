#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "tilebench/values/precision/expected.h"

namespace tilebench {

// For tests: the dot products of each row of one matrix with each row of another.
class DotProducts {
 public:
  DotProducts(const Tensor& left, const Tensor& right)
      : left_(left.Values()), right_(right.Values()), length_(left.shape()[1]) {
    const int64_t rows = left.shape()[0];
    const int64_t columns = right.shape()[0];
    expected_ = {
        .values = Tensor(DType::kFloat64, {rows, columns}),
        .terms = length_,
        .magnitude = {Norms(left_, {rows, 1}), Norms(right_, {1, columns})},
        .formula = {
            .operands = {left, right},
            .axes = {"k"},
            .walk = [columns, length = length_](int64_t element) {
              TermWalk walk(1, std::vector<TermOffset>(length));
              for (int64_t k = 0; k < length; ++k) {
                walk[0][k] = {element / columns * length + k, element % columns * length + k};
              }
              return walk;
            }}};
    expected_.values = Summed<double>(DType::kFloat64);
  }

  [[nodiscard]] Expected& expected() { return expected_; }

  // The terms, but for the last `dropped_tail`, dealt to `lanes` accumulators.
  template <typename Accumulator = float>
  [[nodiscard]] Tensor Summed(DType dtype = DType::kFloat32, int64_t lanes = 1,
                              int64_t dropped_tail = 0) const {
    Tensor sums(dtype, expected_.values.shape());
    for (int64_t i = 0; i < sums.size(); ++i) {
      const double* a = &left_[i / sums.shape()[1] * length_];
      const double* b = &right_[i % sums.shape()[1] * length_];
      Accumulator total = 0;
      for (int64_t lane = 0; lane < lanes; ++lane) {
        Accumulator sum = 0;
        for (int64_t k = lane; k < length_ - dropped_tail; k += lanes) {
          sum += static_cast<Accumulator>(a[k] * b[k]);
        }
        total += sum;
      }
      sums.Set(i, total);
    }
    return sums;
  }

 private:
  [[nodiscard]] Tensor Norms(const std::vector<double>& values, const Shape& shape) const {
    Tensor norms(DType::kFloat64, shape);
    for (int64_t row = 0; row < norms.size(); ++row) {
      double squares = 0;
      for (const double* x = &values[row * length_]; x != values.data() + (row + 1) * length_;
           ++x) {
        squares += std::isfinite(*x) ? *x * *x : 0;
      }
      norms.Set(row, std::sqrt(squares));
    }
    return norms;
  }

  std::vector<double> left_;
  std::vector<double> right_;
  int64_t length_;
  Expected expected_;
};

// For tests: element i is value_of(i).
inline Tensor Tabulate(DType dtype, const Shape& shape,
                       const std::function<double(int64_t)>& value_of) {
  Tensor tensor(dtype, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.Set(i, value_of(i));
  return tensor;
}

}  // namespace tilebench
