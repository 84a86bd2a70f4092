#pragma once

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/matmul/cube_product.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_config.h"

namespace tilebench::ascendc::detail {

// Whether a tiler wrote it. A case may also give only the sizes, and leave the rest to tilebench.
inline bool IsComplete(const AscendC::TCubeTiling& tiling) { return tiling.depthA1 > 0; }

// Holds a complete tiling to the limits on the vendor's page for TCubeTiling.
void CheckTiling(const AscendC::TCubeTiling& tiling, const CubeProduct& product);

// The vendor's library compiles some forms for any chip, but gets them right only on those whose
// table lists them.
void RequireForm(const Site& site, const CallName& form, const char* what,
                 FindingKind kind = FindingKind::kIllegalInstruction);

}  // namespace tilebench::ascendc::detail
