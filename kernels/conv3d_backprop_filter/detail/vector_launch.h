#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/ops/kernel_info.h"

// What the vector kernels share: each cuts its work into items of at most one UB buffer.
namespace tilebench::conv3d {

// UB holds up to five buffers of this size, and some padding. 32 KiB on every shipped chip.
inline int64_t UbBufferBytes(const Device& device) {
  return std::clamp<int64_t>(RoundDown(device.capacity(Space::kUb) / 6, kFractalBytes),
                             kFractalBytes, 32 << 10);
}

// Appends `launch` with a block for each item, up to the core count, and `tiling` as its last
// argument.
template <typename Tiling>
void AddVectorLaunch(const Device& device, Launch launch, const Tiling& tiling, KernelInfo& info) {
  launch.kind = LaunchKind::kVector;
  launch.block_dim = std::min<int64_t>(tiling.items(), device.cores(CoreKind::kVector));
  launch.extras.push_back(launch.type + "_tiling_for_" + launch.outputs.front());
  info.tensors.push_back(TilingTensor(launch.extras.back(), tiling));
  info.launches.push_back(std::move(launch));
}

}  // namespace tilebench::conv3d
