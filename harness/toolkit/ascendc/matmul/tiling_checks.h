#pragma once

#include "tilebench/toolkit/ascendc/matmul/cube_product.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_config.h"

namespace tilebench::ascendc::detail {

// Whether a tiler wrote it. A case may also give only the sizes, and leave the rest to tilebench.
inline bool IsComplete(const AscendC::TCubeTiling& tiling) { return tiling.depthA1 > 0; }

// Holds a complete tiling to the limits on the vendor's page for TCubeTiling.
void CheckTiling(const AscendC::TCubeTiling& tiling, const CubeProduct& product);

}  // namespace tilebench::ascendc::detail
