#pragma once

#include <vector>

#include "tilebench/tensor/tensor.h"

namespace tilebench {

// The inputs of each of BlackBox::nudged_runs, for an output of this type.
//
// For a 16-bit float there is one set, in which 16-bit inputs move by up to their own rounding
// error. For an integer there are two, which move all floats a little, in opposite directions.
//
// Equal values stay equal, and all stay between their tensor's least and greatest. A tensor of
// whole numbers may hold indices or a mask, and stays as it is.
std::vector<std::vector<Tensor>> NudgedInputs(const std::vector<Tensor>& inputs, DType output);

}  // namespace tilebench
