#pragma once

#include <vector>

#include "tilebench/ops/launch_param.h"
#include "tilebench/values/precision/hypothesis.h"

namespace tilebench::conv2d {

// dx as a sum over the kernel's taps and the output channels of its group.
Formula FormulaOf(const LaunchParam& param, const std::vector<Tensor>& inputs);

// The ways to get the window wrong.
std::vector<Hypothesis> HypothesesOf(const LaunchParam& param, const std::vector<Tensor>& inputs);

}  // namespace tilebench::conv2d
