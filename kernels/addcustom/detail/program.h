#pragma once

#include "tilebench/ops/kernel_info.h"

namespace tilebench::addcustom {

// The device code for one element type. Its arguments are x, y, z and a Tiling.
Entry EntryFor(DType dtype);

}  // namespace tilebench::addcustom
