#pragma once

#include <memory>
#include <vector>

#include "tilebench/ops/kernel.h"

namespace tilebench::matmul_cast {

// fused_ub, fused_gm and unfused, in order of preference.
std::vector<std::shared_ptr<const Kernel>> MakeKernels();

}  // namespace tilebench::matmul_cast
