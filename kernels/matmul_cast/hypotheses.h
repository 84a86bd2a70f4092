#pragma once

#include <vector>

#include "tilebench/ops/launch_param.h"
#include "tilebench/values/precision/hypothesis.h"

namespace tilebench::matmul_cast {

// c as a sum over k.
Formula FormulaOf(const LaunchParam& param, const std::vector<Tensor>& inputs);

// Operands that are read as if they were stored transposed.
std::vector<Hypothesis> HypothesesOf(const LaunchParam& param, const std::vector<Tensor>& inputs);

}  // namespace tilebench::matmul_cast
