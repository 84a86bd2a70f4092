#pragma once

#include "tilebench/ops/launch_param.h"
#include "tilebench/toolkit/compiler/kernel_spec.h"

namespace tilebench::loader {

// The case's own tiling, with whatever its tiling command prints for this problem laid over it.
// `tuning` holds the knobs and the wanted block_dim. Throws InputError if the command fails.
HostTiling RunTilingCommand(const KernelSpec& spec, const LaunchParam& param, const Tuning& tuning);

}  // namespace tilebench::loader
