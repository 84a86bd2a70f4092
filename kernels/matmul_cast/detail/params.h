#pragma once

#include <vector>

#include "tilebench/ops/launch_param.h"
#include "tilebench/tensor/rounding.h"

namespace tilebench::matmul_cast {

std::vector<ParamSpec> Specs();

// `out_dtype`, or the inputs' type if that is left out.
DType OutputTypeOf(const LaunchParam& param);
// `round`; but float32 sums reach a float32 output as they are.
Rounding RoundingOf(const LaunchParam& param);

}  // namespace tilebench::matmul_cast
