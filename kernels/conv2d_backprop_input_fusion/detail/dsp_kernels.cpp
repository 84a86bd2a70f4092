#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiler.h"
#include "kernels/conv2d_backprop_input_fusion/detail/kernels.h"
#include "kernels/conv2d_backprop_input_fusion/detail/placement.h"

namespace tilebench::conv2d {
namespace {

// The host side of the three DSP kernels, which differ in their path and in the axes they cut.
class DspKernel final : public Kernel {
 public:
  // An axis comes after those on which DspTiling's rules make it depend.
  DspKernel(DspPath path, std::string name, std::string summary, std::vector<TileAxis> axes)
      : path_(path), name_(std::move(name)), summary_(std::move(summary)), axes_(std::move(axes)) {}

  [[nodiscard]] std::string Name() const override { return name_; }
  [[nodiscard]] std::string Summary() const override { return summary_; }

  [[nodiscard]] std::vector<Knob> Knobs() const override {
    std::vector<Knob> knobs = TileKnobs(axes_);
    knobs.push_back({kDspBuffersKnob,
                     "buffers per operand; 2 overlaps DMA with arithmetic",
                     1,
                     kMaxDspBuffers,
                     {1, 2, 3}});
    knobs.push_back({kPrivateBytesKnob, "the most private memory that tiles may take",
                     kLeastTileBytes, INT32_MAX});
    return knobs;
  }

  Status CanSupport(const LaunchParam& param) const override {
    const Geometry geometry = GeometryOf(param.params);
    if (!param.device.is_dsp()) return Status::Unsupported("it runs on a DSP");
    if (path_ == DspPath::kDepthwise && !geometry.IsDepthwise()) {
      return Status::Unsupported("it needs groups = Ci = Co");
    }
    if (path_ == DspPath::kPointwise && !(geometry.IsPointwise() && geometry.groups == 1)) {
      return Status::Unsupported("it needs a 1x1 weight, stride 1, no padding and one group");
    }
    return Status::OkStatus();
  }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    const DspTiler tiler(param, path_);
    const std::optional<conv2d::Tile> tile = SearchTile(tiler, axes_, param.tuning);
    if (!tile) return Refusal(tiler, param.tuning);

    const DspTiling tiling = tiler.Tiling(*tile);
    const conv2d::Tile count = CountTiles(tiler.Whole(), *tile);
    const int64_t tiles = count.pixels() * count.channels();
    const int cores = UsableCores(param);
    const int64_t blocks = param.tuning.Get(kBlockDim, std::min<int64_t>(cores, tiles));

    info.tensors = Tensors(param, tiling);
    info.launches = {{.type = kLaunchType,
                      .kind = LaunchKind::kDsp,
                      .block_dim = blocks,
                      .entry = EntryOf(DspProgram),
                      .inputs = {"dy", "w"},
                      .outputs = {"dx"},
                      .extras = {"workspace"},
                      .cores = cores}};
    info.tuning = TileTuning(axes_, *tile);
    info.tuning.insert({{kBlockDim, blocks},
                        {kDspBuffersKnob, tiler.buffers()},
                        {kPrivateBytesKnob, tiler.capacity()}});
    info.tiling = {{"tiles", tiles},
                   {"steps_per_tile", count.depth()},
                   {"weight_buffers", tiling.weights.count}};
    return Status::OkStatus();
  }

 private:
  static std::vector<DeviceTensor> Tensors(const LaunchParam& param, const DspTiling& tiling) {
    const Layout nhwc{Format::kNhwc};
    std::vector<DeviceTensor> tensors = {
        OnDevice(param.inputs[0], nhwc), OnDevice(param.inputs[1], nhwc),
        OnDevice(param.outputs[0], nhwc), TilingTensor("workspace", tiling)};
    tensors.back().home = Space::kShared;
    if (IsResident(param)) {
      for (DeviceTensor& tensor : tensors) tensor.home = Space::kResident;
    }
    return tensors;
  }

  Status Refusal(const DspTiler& tiler, const Tuning& tuning) const {
    const conv2d::Tile whole = tiler.Whole();
    conv2d::Tile tile = LeastTile(tiler, axes_, tuning);
    // Sizes that the given ones force to be whole.
    if (tile.tap_rows > 1 && !tuning.contains("tile_kw")) tile.tap_columns = whole.tap_columns;
    if (tile.groups > 1 && !tuning.contains("tile_ci")) tile.in_channels = whole.in_channels;
    if (tile.groups * tile.taps() > 1 && !tuning.contains("tile_co")) {
      tile.out_channels = whole.out_channels;
    }
    if (!tiler.IsLegal(tile)) {
      return Status::Invalid(
          "the tile knobs conflict: several taps need all of tile_co, several rows of taps all of "
          "tile_kw, and several groups all of tile_ci and tile_co");
    }
    return Status::Invalid(
        fmt::format("the tiles need {} bytes of private memory, but have {}; lower a tile knob or "
                    "{}, or leave it out",
                    tiler.Tiling(tile).dx.end(), tiler.capacity(), kDspBuffersKnob));
  }

  DspPath path_;
  std::string name_;
  std::string summary_;
  std::vector<TileAxis> axes_;
};

}  // namespace

std::shared_ptr<const Kernel> MakeDspDepthwiseKernel() {
  return std::make_shared<DspKernel>(
      DspPath::kDepthwise, "dsp_depthwise", "one channel a group, with the groups along the lanes",
      std::vector{
          TapColumnsAxis(), TapRowsAxis(),
          TileAxis{&Tile::groups, "tile_channels", "channels in a tile", {32, 64, 128, 256}},
          ColumnsAxis(), RowsAxis(), ImagesAxis()});
}

std::shared_ptr<const Kernel> MakeDspPointwiseKernel() {
  return std::make_shared<DspKernel>(
      DspPath::kPointwise, "dsp_1x1", "a 1x1 convolution as one matrix product over all pixels",
      std::vector{
          OutChannelsAxis(), InChannelsAxis(),
          TileAxis{&Tile::columns, "tile_pixels", "pixels in a tile", {32, 64, 128, 256, 512}}});
}

std::shared_ptr<const Kernel> MakeDspGeneralKernel() {
  return std::make_shared<DspKernel>(
      DspPath::kGeneral, "dsp_general", "any convolution, as a matrix product per tap and group",
      std::vector{OutChannelsAxis(), TapColumnsAxis(), TapRowsAxis(), InChannelsAxis(),
                  TileAxis{&Tile::groups, "tile_groups", "groups in a tile"}, ColumnsAxis(),
                  RowsAxis(), ImagesAxis()});
}

}  // namespace tilebench::conv2d
