#pragma once

#include <memory>
#include <vector>

#include "tilebench/ops/operation.h"

namespace tilebench {

constexpr const char* kCustomOperation = "custom";

// The operator that is nothing but these tensors. It has no parameters and no kernels, and its
// Reference is empty: the case brings the kernel and the expected values.
std::shared_ptr<const Operation> MakeCustomOperation(std::vector<TensorSpec> inputs,
                                                     std::vector<TensorSpec> outputs,
                                                     std::string name = kCustomOperation);

}  // namespace tilebench
