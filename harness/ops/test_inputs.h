#pragma once

#include <vector>

#include "tilebench/ops/plan.h"
#include "tilebench/tensor/generate.h"

namespace tilebench {

// For tests: generated data for each of the plan's inputs.
inline std::vector<Tensor> InputsOf(const Plan& plan,
                                    Distribution distribution = Distribution::kUniform) {
  std::vector<Tensor> inputs;
  inputs.reserve(plan.param.inputs.size());
  for (const TensorSpec& spec : plan.param.inputs) {
    inputs.push_back(Generate(spec.name, spec.dtype, spec.shape, {.distribution = distribution}));
  }
  return inputs;
}

}  // namespace tilebench
