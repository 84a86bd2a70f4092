#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tilebench/tensor/rounding.h"
#include "tilebench/tensor/tensor.h"
#include "tilebench/values/precision/formula.h"

namespace tilebench {

// What is known of values that come from a file or from a user's function, whose arithmetic cannot
// be looked into. The tensors have as many elements as the values.
struct BlackBox {
  int64_t longest_sum = 1;  // a guess, from the sizes of the inputs
  Tensor float32_run = {};  // the function's result in float32, if there is a function
  // Its results in float32 for inputs that were moved by about a rounding error. Perhaps none.
  std::vector<Tensor> nudged_runs = {};
  // The relative error that the output takes over from inputs which were already a little off.
  double inherited_error = 0;
};

// What an output should hold, and the facts about its arithmetic from which an error bound follows.
struct Expected {
  Tensor values;  // not rounded to the output's type; float64, unless they come from a black box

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

  // If set, the error allowed is derived from the data instead of from the facts above.
  std::optional<BlackBox> black_box = {};
};

}  // namespace tilebench
