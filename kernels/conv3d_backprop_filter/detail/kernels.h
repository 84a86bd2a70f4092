#pragma once

#include <memory>
#include <vector>

#include "tilebench/ops/kernel.h"

namespace tilebench::conv3d {

// split_k_atomic and deterministic, in order of preference.
std::vector<std::shared_ptr<const Kernel>> MakeKernels();

}  // namespace tilebench::conv3d
