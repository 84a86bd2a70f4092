#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "kernels/conv2d_backprop_input_fusion/detail/cube_tiler.h"
#include "kernels/conv2d_backprop_input_fusion/detail/kernels.h"
#include "kernels/conv2d_backprop_input_fusion/detail/placement.h"

namespace tilebench::conv2d {
namespace {

constexpr const char* kMergedGroupsKnob = "merged_groups";

// The same convolution with each `merged` groups as one, whose weights are block-diagonal.
Geometry WithMergedGroups(Geometry geometry, int64_t merged) {
  geometry.groups /= merged;
  geometry.in_channels *= merged;
  geometry.out_channels *= merged;
  return geometry;
}

class CubeKernel final : public Kernel {
 public:
  [[nodiscard]] std::string Name() const override { return "cube"; }
  [[nodiscard]] std::string Summary() const override {
    return "img2col on the Ascend cube, as one stride-1 convolution per phase of the stride";
  }

  [[nodiscard]] std::vector<Knob> Knobs() const override {
    std::vector<Knob> knobs = TileKnobs(axes_);
    knobs.push_back({kCubeBuffersKnob, "buffers per operand in L1 and L0", 1, 2, {1, 2}});
    knobs.push_back({kMergedGroupsKnob,
                     "groups that share a fractal; an inf or NaN in dy then reaches all of them",
                     1,
                     INT32_MAX,
                     {1, 2, 4, 8, 16}});
    return knobs;
  }

  Status CanSupport(const LaunchParam& param) const override {
    if (param.device.cores(CoreKind::kCube) == 0) {
      return Status::Unsupported("it runs on an Ascend cube core");
    }
    return Status::OkStatus();
  }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    const Geometry given = GeometryOf(param.params);
    const int64_t merged = param.tuning.Get(kMergedGroupsKnob, 1);
    if (given.groups % merged != 0) {
      return Status::Invalid(
          fmt::format("tuning.{}: expected a divisor of groups, which is {}, not {}",
                      kMergedGroupsKnob, given.groups, merged));
    }
    const Geometry geometry =
        WithMergedGroups(given.IsPointwise() ? given.Flattened() : given, merged);
    const CubeTiler tiler(param, geometry);
    const std::optional<conv2d::Tile> tile = SearchTile(tiler, axes_, param.tuning);
    if (!tile) return Refusal(tiler, param.tuning);

    const CubeTiling tiling = tiler.Tiling(*tile);
    const conv2d::Tile count = CountTiles(tiler.Whole(), *tile);
    const int64_t tiles = CubeTileCount(geometry, count);
    const int cores = UsableCores(param);
    const int64_t blocks = param.tuning.Get(kBlockDim, std::min<int64_t>(cores, tiles));

    const Layout w_layout{Format::kFractalZt, ChannelBlock(param.dtype), given.groups, merged};
    // Fixpipe writes whole blocks of 16 channels. If each group has such, dx needs no padding.
    const Layout dx_layout = geometry.in_channels % kFractalRows == 0
                                 ? Layout{Format::kNhwc}
                                 : Layout{Format::kNhwc1c0, kFractalRows, geometry.groups};
    info.tensors = {OnDevice(param.inputs[0], {Format::kNhwc}), OnDevice(param.inputs[1], w_layout),
                    OnDevice(param.outputs[0], dx_layout), TilingTensor("tiling", tiling)};
    info.launches = {{.type = kLaunchType,
                      .kind = LaunchKind::kCube,
                      .block_dim = blocks,
                      .entry = EntryOf(CubeProgram),
                      .inputs = {"dy", "w"},
                      .outputs = {"dx"},
                      .extras = {"tiling"},
                      .cores = cores}};
    info.tuning = TileTuning(axes_, *tile);
    info.tuning.insert(
        {{kBlockDim, blocks}, {kCubeBuffersKnob, tiler.buffers()}, {kMergedGroupsKnob, merged}});
    info.tiling = {{"phases", PhasesOf(geometry.height).count * PhasesOf(geometry.width).count},
                   {"tiles", tiles},
                   {"steps_per_tile", count.depth()},
                   {"base_k", tiling.base_k},
                   {"l0c_buffers", tiling.l0c.count}};
    return Status::OkStatus();
  }

 private:
  Status Refusal(const CubeTiler& tiler, const Tuning& tuning) const {
    const auto excess = tiler.FirstExcess(LeastTile(tiler, axes_, tuning));
    if (!excess) return Status::Invalid("no tile has the given sizes; leave a tile knob out");
    return Status::Invalid(
        fmt::format("the tile needs {} {}, but the limit is {}; lower a tile knob, or leave it out",
                    excess->needed, excess->what, excess->limit));
  }

  std::vector<TileAxis> axes_ = {InChannelsAxis(), ColumnsAxis(), RowsAxis(),
                                 TapColumnsAxis(), TapRowsAxis(), OutChannelsAxis()};
};

}  // namespace

std::shared_ptr<const Kernel> MakeCubeKernel() { return std::make_shared<CubeKernel>(); }

}  // namespace tilebench::conv2d
