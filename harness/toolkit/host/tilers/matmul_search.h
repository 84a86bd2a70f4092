#pragma once

#include <cstdint>

#include "tiling/matmul_tiling.h"

namespace tilebench::host {

// 0 for a type that no Matmul has.
int BitsOf(matmul_tiling::DataType type);

// What SetShape gave, or else SetOrgShape.
MatmulRequest::Sizes ShapeOf(const MatmulRequest& request);

// Tries every cut among the cores with every base block that fits, and takes the one whose
// estimated time is least. Throws InputError, which says why, if there is none.
AscendC::TCubeTiling SearchMatmulTiling(const MatmulRequest& request);

}  // namespace tilebench::host
