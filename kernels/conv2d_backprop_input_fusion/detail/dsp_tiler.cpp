#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiler.h"

#include <algorithm>

#include "kernels/conv2d_backprop_input_fusion/detail/placement.h"

namespace tilebench::conv2d {
namespace {

constexpr int64_t kDspBufferAlignment = 64;

// Round figures for a DSP of this class, all guessed. They weigh arithmetic against traffic.
constexpr int64_t kDspLanes = 32;
constexpr double kDspUnits = 3;  // vectors a cycle
constexpr double kDspInstructionCycles = 50;
constexpr double kDdrBytesPerCycle = 20;  // shared by the cores
constexpr double kDmaStartCycles = 200;
constexpr double kDmaRunCycles = 4;

}  // namespace

DspTiler::DspTiler(const LaunchParam& param, DspPath path)
    : geometry_(path == DspPath::kPointwise ? GeometryOf(param.params).Flattened()
                                            : GeometryOf(param.params)),
      path_(path),
      dtype_(param.dtype),
      resident_(IsResident(param)),
      cores_(UsableCores(param)),
      blocks_(param.tuning.Get(kBlockDim, cores_)),
      buffers_(param.tuning.Get(kDspBuffersKnob, 2)),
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

}  // namespace tilebench::conv2d
