#pragma once

#include "tilebench/ops/launch_param.h"
#include "tilebench/ops/status.h"

// Checks that several operators make, so that they refuse in the same words.
namespace tilebench {

// Whether the device has cube cores, and vector cores apart from them.
Status CheckAscend(const Device& device);

// Whether it is float16, bfloat16 or float32, the float types of an Ascend chip.
Status CheckAscendFloat(DType dtype);

// Whether the type and the device allow params.hf32, if that is set.
Status CheckHf32(const LaunchParam& param);

// Whether the knobs base_m, base_n and base_k, where given, are whole fractals.
Status CheckBaseBlock(const Tuning& tuning);

}  // namespace tilebench
