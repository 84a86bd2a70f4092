#pragma once

#include <cstdint>
#include <vector>

#include "kernels/addcustom/detail/tiling.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/ops/status.h"

namespace tilebench::addcustom {

std::vector<Knob> TilingKnobs();

// block_dim, given or chosen.
int64_t BlocksFor(const LaunchParam& param);

// Keeps the knobs that are given and chooses the rest, or says why they cannot be kept.
Status ChooseTiling(const LaunchParam& param, Tiling& tiling);

// The value that each of TilingKnobs took.
Tuning TuningOf(const Tiling& tiling);

}  // namespace tilebench::addcustom
