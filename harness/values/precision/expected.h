#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/tensor/rounding.h"
#include "tilebench/tensor/tensor.h"
#include "tilebench/values/precision/formula.h"

namespace tilebench {

// What an output should hold, and the facts about its arithmetic from which an error bound follows.
struct Expected {
  Tensor values;  // float64, not rounded to the output's type

  int64_t terms = 1;  // the longest sum behind any element; 1 for a single rounded operation
  // Float64 factors whose product is at least the sum of the finite |terms| of each element: for
  // a matrix product, the norms of the rows [m,1] and of the columns [1,n]. Each has the rank of
  // `values`, and extents that divide its extents; an entry stands for that many neighbours. With
  // no factors, every element must be correctly rounded.
  std::vector<Tensor> magnitude = {};
  DType accumulator = DType::kFloat32;
  int operand_fraction_bits = 0;  // if not 0, operands are rounded to this many bits first (HF32)
  Rounding rounding = Rounding::kNearestEven;  // from the accumulator to the output

  // Optional. With it the bound uses what the operands are like, which makes it far tighter for
  // long sums, and triage can recompute elements.
  Formula formula = {};
};

}  // namespace tilebench
