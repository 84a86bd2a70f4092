#pragma once

#include <vector>

#include "kernels/conv3d_backprop_filter/detail/tiler.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/ops/status.h"

namespace tilebench::conv3d {

// What one core does with a tile: the arguments of Conv3DBackpropFilter::Init.
struct CoreTiling {
  AscendC::tiling::TConv3DBpFilterTiling dw;
  bool cut_width = false;
  uint8_t unused[7] = {};  // in place of padding
};

// The base block, the L1 steps and the cut of the width.
std::vector<Knob> CoreKnobs();

// The tiler's answer, under whatever param.tuning fixes; with the width cut where whole rows of x
// would not fit twice. Fails only if the knobs or the device leave no room. Adds each knob's value
// to `chosen`.
Status ChooseCoreTiling(const LaunchParam& param, CoreTiling& tiling, Tuning& chosen);

}  // namespace tilebench::conv3d
