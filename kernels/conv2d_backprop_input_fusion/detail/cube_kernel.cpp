#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/common/checks.h"
#include "kernels/conv2d_backprop_input_fusion/detail/cube_tiling.h"
#include "kernels/conv2d_backprop_input_fusion/detail/kernels.h"
#include "kernels/conv2d_backprop_input_fusion/detail/placement.h"
#include "kernels/conv2d_backprop_input_fusion/detail/tile_search.h"
#include "tilebench/ops/launch_param.h"

namespace tilebench::conv2d {
namespace {

// What a tile takes of a cube core's memories, and roughly of its time.
class CubeTiler final : public TileModel {
 public:
  CubeTiler(const LaunchParam& param, const Geometry& geometry);

  [[nodiscard]] Tile Whole() const override { return whole_; }
  [[nodiscard]] Tile Smallest() const override;
  [[nodiscard]] bool Fits(const Tile& tile) const override { return !FirstExcess(tile); }
  [[nodiscard]] double Cost(const Tile& tile) const override;

  // A limit that a tile breaks.
  struct Excess {
    const char* what;
    int64_t needed;
    int64_t limit;
  };
  [[nodiscard]] std::optional<Excess> FirstExcess(const Tile& tile) const;
  [[nodiscard]] CubeTiling Tiling(const Tile& tile) const;
  [[nodiscard]] int64_t buffers() const { return buffers_; }

 private:
  [[nodiscard]] int64_t WindowRows(const Tile& tile) const;
  [[nodiscard]] int64_t WindowColumns(const Tile& tile) const;
  [[nodiscard]] bool KeepsWeights(const Tile& tile) const;

  const Device& device_;
  Geometry geometry_;
  Phases rows_;
  Phases columns_;
  DType dtype_;
  bool hf32_;
  Tile whole_;
  int64_t cores_;
  int64_t blocks_;
  int64_t buffers_;
};

// LoadData's pads, filter extents and dilations are 8-bit fields, and none exceeds the window.
constexpr int64_t kMaxWindow = 255;
constexpr int64_t kMaxLoadRepeats = 255;
constexpr int64_t kMaxMmadExtent = 4080;  // whole fractals within 4095
constexpr int64_t kMaxNzRows = 16384;

// Cycles, rounded from the vendor's tables for the A2 cube core.
constexpr double kImg2colFractalCycles = 2;  // plus the rows of pixels that it spans, if several
constexpr double kL0bFractalCycles = 4;
constexpr double kL2BytesPerCycle = 64;
constexpr double kFixpipeBytesPerCycle = 100;
constexpr double kCubeInstructionCycles = 40;
// The scalar unit's cycles for the program's queue calls and arithmetic, rounded from the model's.
constexpr double kScalarTileCycles = 400;
constexpr double kScalarStepCycles = 350;
constexpr double kScalarMmadCycles = 220;
constexpr double kScalarCopyCycles = 35;  // of one tap's weights, or one row of sums

CubeTiler::CubeTiler(const LaunchParam& param, const Geometry& geometry)
    : device_(param.device),
      geometry_(geometry),
      rows_(PhasesOf(geometry.height)),
      columns_(PhasesOf(geometry.width)),
      dtype_(param.dtype),
      hf32_(param.params.Bool("hf32")),
      whole_(WholePhase(geometry, dtype_)),
      cores_(UsableCores(param)),
      blocks_(param.tuning.Get(kBlockDim, cores_)),
      buffers_(param.tuning.Get(kBuffersKnob, 2)) {}

Tile CubeTiler::Smallest() const {
  return {.in_channels = kFractalRows, .out_channels = ChannelBlock(dtype_)};
}

int64_t CubeTiler::WindowRows(const Tile& tile) const {
  return tile.rows + (tile.tap_rows - 1) * rows_.source_step;
}

int64_t CubeTiler::WindowColumns(const Tile& tile) const {
  return tile.columns + (tile.tap_columns - 1) * columns_.source_step;
}

// With one phase and one step, consecutive tiles find their weights in L1 already.
bool CubeTiler::KeepsWeights(const Tile& tile) const {
  return rows_.count * columns_.count == 1 && tile.depth() == whole_.depth() &&
         tile.pixels() < whole_.pixels();
}

CubeTiling CubeTiler::Tiling(const Tile& tile) const {
  const int64_t element = SizeOf(dtype_);
  const int64_t m = RoundUp(tile.pixels(), kFractalRows);
  const int64_t n = tile.in_channels;
  const int64_t l0b_bytes =
      std::min(device_.capacity(Space::kL0B) / buffers_, kMaxLoadRepeats * kFractalBytes);
  const int64_t most_k = std::min({device_.capacity(Space::kL0A) / buffers_ / (m * element),
                                   l0b_bytes / (n * element), tile.depth(), kMaxMmadExtent});
  const int64_t base_k = std::max(RoundDown(most_k, ChannelBlock(dtype_)), ChannelBlock(dtype_));
  // A tile that no tap reaches is the product of a zero for each of its pixels.
  const int64_t dy_pixels = std::max(std::min(WindowRows(tile), geometry_.height.output) *
                                         std::min(WindowColumns(tile), geometry_.width.output),
                                     tile.pixels());
  const int64_t sum_bytes = m * n * SizeOf(DType::kFloat32);
  return {.geometry = geometry_,
          .tile = tile,
          .base_k = base_k,
          .dy_l1 = {buffers_, dy_pixels * tile.out_channels * element},
          .w_l1 = {KeepsWeights(tile) ? 1 : buffers_, tile.depth() * n * element},
          .l0a = {buffers_, m * base_k * element},
          .l0b = {buffers_, base_k * n * element},
          .l0c = {buffers_ * sum_bytes <= device_.capacity(Space::kL0C) ? buffers_ : 1, sum_bytes},
          .dtype = dtype_,
          .hf32 = hf32_};
}

std::optional<CubeTiler::Excess> CubeTiler::FirstExcess(const Tile& tile) const {
  const int64_t window = std::max(WindowRows(tile), WindowColumns(tile));
  if (window > kMaxWindow) return Excess{"pixels along a side of dy's window", window, kMaxWindow};
  const CubeTiling tiling = Tiling(tile);
  for (const Excess& demand : {
           Excess{"bytes of L0C", tiling.l0c.total(), device_.capacity(Space::kL0C)},
           Excess{"bytes of L0A", tiling.l0a.total(), device_.capacity(Space::kL0A)},
           Excess{"bytes of L0B", tiling.l0b.total(), device_.capacity(Space::kL0B)},
           Excess{"bytes of L1", tiling.dy_l1.total() + tiling.w_l1.total(),
                  device_.capacity(Space::kL1)},
           Excess{"rows or columns in a product", std::max(tile.pixels(), tile.in_channels),
                  kMaxMmadExtent},
           Excess{"32-byte blocks in an L1 buffer",
                  std::max(tiling.dy_l1.bytes, tiling.w_l1.bytes) / kBlockBytes, kMaxNzRows},
       }) {
    if (demand.needed > demand.limit) return demand;
  }
  return std::nullopt;
}

double CubeTiler::Cost(const Tile& tile) const {
  const CubeTiling tiling = Tiling(tile);
  const Tile count = CountTiles(whole_, tile);
  const double steps = count.depth();
  const double m = CeilDiv(tile.pixels(), kFractalRows);
  const double n = CeilDiv(tile.in_channels, kFractalRows);
  const double k = steps * CeilDiv(tile.depth(), ChannelBlock(dtype_));
  const double mmads = steps * CeilDiv(tile.depth(), tiling.base_k);
  const double issuing = mmads * kCubeInstructionCycles;
  const bool straddles = tile.rows > 1 && tile.columns % kFractalRows != 0;
  const double rows_spanned = straddles ? 1 + static_cast<double>(kFractalRows) / tile.columns : 0;

  const double cube = m * n * k * (dtype_ == DType::kFloat32 && !hf32_ ? 2 : 1) + issuing;
  const double mte1 =
      k * (m * (kImg2colFractalCycles + rows_spanned) + n * kL0bFractalCycles) + issuing;
  const double dy_load = tiling.dy_l1.bytes / kL2BytesPerCycle + 4 * kCubeInstructionCycles;
  const double w_load = tiling.w_l1.bytes / kL2BytesPerCycle + tile.taps() * kCubeInstructionCycles;
  const double mte2 = steps * (dy_load + (KeepsWeights(tile) ? 0 : w_load));
  const bool one_store = rows_.count == 1 && tile.columns == whole_.columns;
  const double stores = one_store ? 1 : tile.rows;
  const double fixpipe = tiling.l0c.bytes / kFixpipeBytesPerCycle + stores * kCubeInstructionCycles;
  const double scalar =
      kScalarTileCycles + steps * kScalarStepCycles + mmads * kScalarMmadCycles +
      (stores + (KeepsWeights(tile) ? 0 : steps * tile.taps())) * kScalarCopyCycles;

  // Pipes overlap, though never perfectly; the store does so only with a second L0C buffer.
  const double per_tile = std::max({cube, mte1, mte2, fixpipe, scalar}) + (cube + mte1 + mte2) / 8 +
                          (tiling.l0c.count == 1 ? fixpipe : fixpipe / 8);
  return TilesPerCore(CubeTileCount(geometry_, count), blocks_, cores_) * per_tile + dy_load +
         w_load + fixpipe;
}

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
    knobs.push_back({kBuffersKnob, "buffers per operand in L1 and L0", 1, 2, {1, 2}});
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
    return CheckAscend(param.device);
  }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    const Geometry given = GeometryOf(param.params);
    const int64_t merged = param.tuning.Get(kMergedGroupsKnob, 1);
    if (Status status = CheckMergedGroups(given.groups, merged); !status.Ok()) return status;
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
        {{kBlockDim, blocks}, {kBuffersKnob, tiler.buffers()}, {kMergedGroupsKnob, merged}});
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
