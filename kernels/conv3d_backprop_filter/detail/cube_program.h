#pragma once

#include "tilebench/ops/kernel_info.h"
#include "tilebench/tensor/dtype.h"

namespace tilebench::conv3d {

// What becomes of the slices of a tile's sum.
enum class Combine {
  kAtomic,  // each is added into a zeroed gradient; a block's run of them, as one
  kStored,  // slice s is written to copy s of the gradient; there is one round
};

// The arguments are x, dy, the gradient or its copies, a Schedule, and DealUnits's list.
Entry CubeEntry(DType dtype, Combine combine);

}  // namespace tilebench::conv3d
