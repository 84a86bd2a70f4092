#pragma once

#include <memory>
#include <vector>

#include "tilebench/ops/kernel.h"

namespace tilebench::addcustom {

// `tiled`, the only one.
std::vector<std::shared_ptr<const Kernel>> MakeKernels();

}  // namespace tilebench::addcustom
