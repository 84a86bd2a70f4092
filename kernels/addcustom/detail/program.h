#pragma once

#include "tilebench/ops/kernel_info.h"

namespace tilebench::addcustom {

// The device code for one element type. Its arguments are x, y, z and a Tiling.
// Without `copies_bytes`, the chip has no DataCopyPad and moves only whole blocks.
Entry EntryFor(DType dtype, bool copies_bytes);

}  // namespace tilebench::addcustom
