#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiling.h"
#include "kernels/conv2d_backprop_input_fusion/detail/kernels.h"
#include "kernels/conv2d_backprop_input_fusion/detail/placement.h"
#include "kernels/conv2d_backprop_input_fusion/detail/tile_search.h"
#include "tilebench/ops/launch_param.h"

namespace tilebench::conv2d {
namespace {

// What a tile takes of a DSP core's private memory, and roughly of its time.
class DspTiler final : public TileModel {
 public:
  DspTiler(const LaunchParam& param, DspPath path);

  [[nodiscard]] Tile Whole() const override { return WholeProblem(geometry_); }
  [[nodiscard]] bool Fits(const Tile& tile) const override;
  [[nodiscard]] double Cost(const Tile& tile) const override;

  // Whether the tile keeps the rules of DspTiling.
  [[nodiscard]] bool IsLegal(const Tile& tile) const;
  [[nodiscard]] DspTiling Tiling(const Tile& tile) const;
  [[nodiscard]] int64_t buffers() const { return buffers_; }
  [[nodiscard]] int64_t capacity() const { return capacity_; }

 private:
  [[nodiscard]] bool KeepsWeights(const Tile& tile) const;
  [[nodiscard]] int64_t DyPixels(const Tile& tile) const;
  [[nodiscard]] double StepCycles(const Tile& tile) const;
  [[nodiscard]] double DmaCycles(int64_t runs, int64_t run_length) const;

  Geometry geometry_;
  DspPath path_;
  DType dtype_;
  bool resident_;
  int64_t cores_;
  int64_t blocks_;
  int64_t buffers_;
  int64_t capacity_;
};

constexpr int64_t kDspBufferAlignment = 64;

// Round figures for a DSP of this class, all guessed. They weigh arithmetic against traffic.
constexpr int64_t kDspLanes = 32;
constexpr double kDspUnits = 3;  // vectors a cycle
constexpr double kDspInstructionCycles = 50;
constexpr double kDdrBytesPerCycle = 20;  // shared by the cores
constexpr double kDmaStartCycles = 200;
constexpr double kDmaRunCycles = 4;

DspTiler::DspTiler(const LaunchParam& param, DspPath path)
    : geometry_(path == DspPath::kPointwise ? GeometryOf(param.params).Flattened()
                                            : GeometryOf(param.params)),
      path_(path),
      dtype_(param.dtype),
      resident_(IsResident(param)),
      cores_(UsableCores(param)),
      blocks_(param.tuning.Get(kBlockDim, cores_)),
      buffers_(param.tuning.Get(kBuffersKnob, 2)),
      capacity_(std::min(FreePrivateBytes(param), param.tuning.Get(kPrivateBytesKnob, INT64_MAX))) {
}

bool DspTiler::IsLegal(const Tile& tile) const {
  const Tile whole = Whole();
  const bool all_outputs = tile.out_channels == whole.out_channels;
  return (tile.taps() == 1 || all_outputs) &&
         (tile.tap_rows == 1 || tile.tap_columns == whole.tap_columns) &&
         (tile.groups == 1 || (all_outputs && tile.in_channels == whole.in_channels));
}

bool DspTiler::Fits(const Tile& tile) const {
  return IsLegal(tile) && Tiling(tile).dx.end() <= capacity_;
}

// Weights that a whole sum needs at once stay put from tile to tile, and so need no second buffer.
bool DspTiler::KeepsWeights(const Tile& tile) const {
  const Tile whole = Whole();
  return tile.depth() == whole.depth() && tile.pixels() < whole.pixels();
}

int64_t DspTiler::DyPixels(const Tile& tile) const {
  return tile.images * geometry_.height.MostSources(tile.rows, tile.tap_rows) *
         geometry_.width.MostSources(tile.columns, tile.tap_columns);
}

DspTiling DspTiler::Tiling(const Tile& tile) const {
  int64_t end = 0;
  const auto reserve = [&end](int64_t count, int64_t elements, DType dtype) {
    const BufferSet set{end, count, RoundUp(elements * SizeOf(dtype), kDspBufferAlignment)};
    end = set.end();
    return set;
  };
  const int64_t streamed = resident_ ? 0 : buffers_;
  // Depthwise weights are transposed on their way in, so even resident ones need a buffer.
  const int64_t staged = path_ == DspPath::kDepthwise ? buffers_ : streamed;
  const int64_t outputs = tile.pixels() * tile.channels();
  return {.geometry = geometry_,
          .tile = tile,
          .dy = reserve(streamed, DyPixels(tile) * tile.groups * tile.out_channels, dtype_),
          .weights = reserve(KeepsWeights(tile) ? std::min<int64_t>(staged, 1) : staged,
                             tile.depth() * tile.channels(), dtype_),
          .sums = reserve(resident_ || dtype_ != DType::kFloat32 ? 1 : 0, outputs, DType::kFloat32),
          .dx = reserve(streamed, outputs, dtype_),
          .path = path_,
          .dtype = dtype_};
}

double DspTiler::StepCycles(const Tile& tile) const {
  const bool depthwise = path_ == DspPath::kDepthwise;
  const double products = static_cast<double>(tile.taps()) * (depthwise ? 1 : tile.groups);
  const double pixels =
      static_cast<double>(tile.pixels()) / geometry_.height.stride / geometry_.width.stride;
  const double vectors = CeilDiv(depthwise ? tile.groups : tile.in_channels, kDspLanes);
  const double instructions = std::min({tile.images, tile.rows, tile.columns});
  return products *
         (instructions * kDspInstructionCycles + pixels * tile.out_channels * vectors / kDspUnits);
}

double DspTiler::DmaCycles(int64_t runs, int64_t run_length) const {
  if (resident_) return 0;
  const double bytes = run_length * SizeOf(dtype_);
  return kDmaStartCycles + runs * (kDmaRunCycles + bytes * cores_ / kDdrBytesPerCycle);
}

double DspTiler::Cost(const Tile& tile) const {
  const Tile count = CountTiles(Whole(), tile);
  const double weights = DmaCycles(tile.depth() * tile.groups, tile.in_channels);
  const double dy = DmaCycles(DyPixels(tile), tile.groups * tile.out_channels);
  const double dx = DmaCycles(tile.pixels(), tile.channels());
  const double weight_loads = KeepsWeights(tile) ? 1.0 / count.pixels() : count.depth();
  const double moving = weight_loads * weights + count.depth() * dy + dx;
  const double computing = count.depth() * StepCycles(tile);
  // The two overlap, but for the first loads and the last store.
  const double per_tile = std::max(moving, computing) + std::min(moving, computing) / 4;
  return TilesPerCore(count.pixels() * count.channels(), blocks_, cores_) * per_tile + weights +
         dy + dx;
}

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
    knobs.push_back({kBuffersKnob,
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
                        {kBuffersKnob, tiler.buffers()},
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
                    tiler.Tiling(tile).dx.end(), tiler.capacity(), kBuffersKnob));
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
