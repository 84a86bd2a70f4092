#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/tensor/tensor.h"

namespace tilebench::precision {

// How large the right values around each element are. That stands for the size of the terms that
// made the element, which are unknown, and whose rounding errors stay where they cancel.
//
// Zeros, values that the output's type cannot hold and a mask's fill value say nothing about the
// terms, and do not count.
class NearbySizes {
 public:
  // Of the first `count` of `values`, for an output of this type and shape.
  NearbySizes(const Tensor& values, DType dtype, const Shape& shape, int64_t count);

  // A row is the last axis, or as many of those as make 16 elements.
  [[nodiscard]] int64_t row_length() const { return row_length_; }
  [[nodiscard]] int64_t rows() const { return std::ssize(rows_); }
  // The root mean square of a row, together with its neighbours if few of its own values count.
  [[nodiscard]] double OfRow(int64_t row) const { return rows_[row]; }
  // That of the element's column or of its 64 neighbours in memory, whichever is less. Infinite if
  // neither has enough values to tell.
  [[nodiscard]] double OfColumnOrStretch(int64_t index) const;

 private:
  int64_t width_ = 1;
  int64_t row_length_ = 1;
  std::vector<double> rows_;
  std::vector<double> columns_;  // none if there are few rows
  std::vector<double> stretches_;
};

}  // namespace tilebench::precision
