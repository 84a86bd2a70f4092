#pragma once

#include <vector>

#include "kernels/matmul_cast/detail/tiling.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/ops/status.h"

namespace tilebench::matmul_cast {

std::vector<Knob> TilingKnobs();

// Keeps the knobs that are given and chooses the rest, or says which buffer they overflow.
Status ChooseTiling(const LaunchParam& param, SumsIn source, Tiling& tiling);

// The value that each of TilingKnobs took.
Tuning TuningOf(const Tiling& tiling);

}  // namespace tilebench::matmul_cast
