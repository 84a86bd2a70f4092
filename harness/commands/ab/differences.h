#pragma once

#include <cstdint>

#include "tilebench/tensor/tensor.h"

namespace tilebench {

// Of two tensors of one size: the elements whose bits differ or, if their types do, whose values.
int64_t CountDifferences(const Tensor& a, const Tensor& b);

}  // namespace tilebench
