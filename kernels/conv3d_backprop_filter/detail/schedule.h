#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/conv3d_backprop_filter/detail/core_tiling.h"
#include "lib/conv_backprop/conv3d_bp_filter_task.h"
#include "tilebench/chip/device/device.h"

namespace tilebench::conv3d {

constexpr int64_t kMaxSlices = 4096;

// The gradient as base-block tiles, each with its sum cut into slices. Unit u is slice u % slices
// of tile u / slices, and a block computes a run of units. The cube kernel reads this from GM.
struct Schedule {
  CoreTiling core;
  int64_t slices = 1;
  // Before it is sliced, each sum is cut into this many rounds. A block computes its units of the
  // first round, then those of the second, so all cores read the same part of x and dy together.
  int64_t rounds = 1;

  [[nodiscard]] int64_t tiles() const;
  // Elements of the gradient in FRACTAL_Z_3D.
  [[nodiscard]] int64_t gradient_size() const;
  // The task that computes these slices of a tile.
  [[nodiscard]] ConvBackpropApi::Conv3DBpFilterTask Task(int64_t tile, Share part,
                                                         int64_t round = 0) const;
};

// Slices fine enough that the blocks get even shares, when adding them up is free. Unless `blocks`
// is given, a small case leaves some cores idle rather than give them less to sum than to store.
int64_t SlicesForBalance(const Schedule& schedule, const Device& device,
                         std::optional<int64_t> blocks);
// The slices that finish soonest when each is stored, and a further launch adds them up.
int64_t SlicesWorthStoring(const Schedule& schedule, const Device& device);

// Enough rounds that the tiles find each other's reads in L2, when adding them up is free.
int64_t RoundsForL2(const Schedule& schedule, const Device& device);

// The first unit of each block, and then the number of units. The runs take about equal time.
std::vector<int64_t> DealUnits(const Schedule& schedule, const Device& device, int64_t blocks);

}  // namespace tilebench::conv3d
