#pragma once

#include <vector>

#include "tilebench/ops/launch_param.h"
#include "tilebench/values/precision/hypothesis.h"

namespace tilebench::addcustom {

// z as the sum of its two operands.
Formula FormulaOf(const LaunchParam& param, const std::vector<Tensor>& inputs);

// An operand that is read from the wrong place, or twice.
std::vector<Hypothesis> HypothesesOf(const LaunchParam& param, const std::vector<Tensor>& inputs);

}  // namespace tilebench::addcustom
