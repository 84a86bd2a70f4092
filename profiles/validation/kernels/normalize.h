#pragma once

#include "pieces.h"

struct RowScratch {
  LocalTensor<float> sum;
  LocalTensor<float> row;
  LocalTensor<float> work;
};

// One row to mean 0 and variance 1, with each statistic passing through the scalar unit.
__aicore__ inline void Normalize(const LocalTensor<float>& y, const LocalTensor<float>& x,
                                 const RowScratch& scratch, uint32_t width, float reciprocal) {
  constexpr float kEpsilon = 1e-5f;
  ReduceSum(scratch.sum, x, scratch.work, width);
  const float mean = scratch.sum.GetValue(0) * reciprocal;
  Adds(y, x, -mean, width);
  Mul(scratch.row, y, y, width);
  ReduceSum(scratch.sum, scratch.row, scratch.work, width);
  const float variance = scratch.sum.GetValue(0) * reciprocal;
  Duplicate(scratch.row, variance + kEpsilon, width);
  Sqrt(scratch.row, scratch.row, width);
  const float factor = 1.0f / scratch.row.GetValue(0);
  Duplicate(scratch.row, factor, width);
  Mul(y, y, scratch.row, width);
}
