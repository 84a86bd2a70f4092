// The DSP kernels' device code. A core sums one tile of dx at a time in private memory. For each
// tap it multiplies just the pixels of dy that reach the tile, and adds the products into the
// pixels that they reach, a stride apart. No padding and no inserted zero is ever multiplied.

#include "kernels/common/tiling.h"
#include "kernels/conv2d_backprop_input_fusion/detail/dsp_stream.h"
#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiling.h"

namespace tilebench::conv2d {
namespace {

enum NhwcAxis : uint8_t { kImageAxis, kRowAxis, kColumnAxis, kChannelAxis };

// A tile of dx.
struct DspTile {
  Share images;
  Share rows;
  Share columns;
  Share groups;
  Share in_channels;
};

// A part of a tile's sum, and the pixels of dy that it takes.
struct DspStep {
  Share tap_rows;
  Share tap_columns;
  Share out_channels;
  Share dy_rows;
  Share dy_columns;
};

// The same part of each of `groups`, as one run: either it is the whole, or there is one group.
Share ChannelRun(Share groups, Share part, int64_t group_size) {
  return {groups.begin * group_size + part.begin, (groups.end - 1) * group_size + part.end};
}

Block NhwcTensor(const uint8_t* tensor, DType dtype, const Shape& shape) {
  return Block::Dense(GlobalAddress(tensor), dtype, {shape[0], shape[1], shape[2], shape[3]});
}

// w as [kH, kW, Co, Ci/groups], so that DMA leaves each tap's matrix in one piece.
Block WeightsByTap(const uint8_t* tensor, DType dtype, const Shape& shape) {
  const Block w = NhwcTensor(tensor, dtype, shape);
  return {w.address,
          dtype,
          {w.extents[1], w.extents[2], w.extents[0], w.extents[3]},
          {w.pitches[1], w.pitches[2], w.pitches[0], 1}};
}

class DspCore {
 public:
  DspCore(const DspTiling& tiling, const uint8_t* dy, const uint8_t* w, const uint8_t* dx)
      : geometry_(tiling.geometry),
        tile_(tiling.tile),
        count_(CountTiles(WholeProblem(geometry_), tile_)),
        path_(tiling.path),
        dy_(NhwcTensor(dy, tiling.dtype, geometry_.DyShape())),
        w_(WeightsByTap(w, tiling.dtype, geometry_.WeightShape())),
        dx_(NhwcTensor(dx, tiling.dtype, geometry_.DxShape())),
        dy_stream_(tiling.dy, 0),
        w_stream_(tiling.weights, kMaxDspBuffers),
        dx_stream_(tiling) {}

  void Run() {
    const Share mine =
        EvenShare(count_.pixels() * count_.channels(), dsp::BlockCount(), dsp::BlockIndex());
    for (int64_t index = mine.begin; index < mine.end; ++index) SumTile(TileAt(index));
    dy_stream_.Close();
    w_stream_.Close();
    dx_stream_.Close();
  }

 private:
  // Channels change slowest, so that consecutive tiles share their weights.
  [[nodiscard]] DspTile TileAt(int64_t index) const {
    PieceIndex pieces(index);
    DspTile tile;
    tile.columns = pieces.Next(geometry_.width.input, tile_.columns);
    tile.rows = pieces.Next(geometry_.height.input, tile_.rows);
    tile.images = pieces.Next(geometry_.batch, tile_.images);
    tile.in_channels = pieces.Next(geometry_.in_channels, tile_.in_channels);
    tile.groups = pieces.Next(geometry_.groups, tile_.groups);
    return tile;
  }

  [[nodiscard]] DspStep StepAt(const DspTile& tile, int64_t index) const {
    PieceIndex pieces(index);
    DspStep step;
    step.out_channels = pieces.Next(geometry_.out_channels, tile_.out_channels);
    step.tap_columns = pieces.Next(geometry_.width.kernel, tile_.tap_columns);
    step.tap_rows = pieces.Next(geometry_.height.kernel, tile_.tap_rows);
    step.dy_rows = geometry_.height.Sources(tile.rows, step.tap_rows);
    step.dy_columns = geometry_.width.Sources(tile.columns, step.tap_columns);
    return step;
  }

  void SumTile(const DspTile& tile) {
    const Share channels = ChannelRun(tile.groups, tile.in_channels, geometry_.in_channels);
    const Block destination = dx_.Slice({tile.images, tile.rows, tile.columns, channels});
    const Block sums = dx_stream_.Begin(destination);
    if (path_ != DspPath::kPointwise) {
      dsp::Clear({sums.address}, {.columns = sums.extents[kImageAxis] * sums.pitches[kImageAxis]});
    }
    for (int64_t index = 0; index < count_.depth(); ++index) {
      AddStep(tile, StepAt(tile, index), sums);
    }
    dx_stream_.Commit(destination, sums);
  }

  void AddStep(const DspTile& tile, const DspStep& step, const Block& sums) {
    if (step.dy_rows.size() == 0 || step.dy_columns.size() == 0) return;
    const Share channels = ChannelRun(tile.groups, step.out_channels, geometry_.out_channels);
    const Block w =
        w_stream_.Fetch(w_.Slice({step.tap_rows, step.tap_columns, channels, tile.in_channels}));
    const Block dy =
        dy_stream_.Fetch(dy_.Slice({tile.images, step.dy_rows, step.dy_columns, channels}));
    const bool first = path_ == DspPath::kPointwise && step.out_channels.begin == 0;

    const Axis& height = geometry_.height;
    const Axis& width = geometry_.width;
    for (int64_t r = step.tap_rows.begin; r < step.tap_rows.end; ++r) {
      const Share rows = height.Sources(tile.rows, {r, r + 1});
      if (rows.size() == 0) continue;
      const Block dy_rows = dy.Pick(kRowAxis, rows.begin - step.dy_rows.begin, rows.size());
      const Block sum_rows = sums.Pick(kRowAxis, height.Target(rows.begin, r) - tile.rows.begin,
                                       rows.size(), height.stride);
      for (int64_t s = step.tap_columns.begin; s < step.tap_columns.end; ++s) {
        const Share columns = width.Sources(tile.columns, {s, s + 1});
        if (columns.size() == 0) continue;
        AddTap(sum_rows.Pick(kColumnAxis, width.Target(columns.begin, s) - tile.columns.begin,
                             columns.size(), width.stride),
               dy_rows.Pick(kColumnAxis, columns.begin - step.dy_columns.begin, columns.size()),
               w.Pick(0, r - step.tap_rows.begin, 1).Pick(1, s - step.tap_columns.begin, 1),
               tile.groups.size(), first ? dsp::Sums::kStart : dsp::Sums::kContinue);
      }
    }
  }

  // `sums` and `dy` correspond pixel for pixel, and `w` is one tap's [1, 1, Co, Ci/groups].
  void AddTap(const Block& sums, const Block& dy, const Block& w, int64_t groups,
              dsp::Sums start) const {
    const int axis = sums.ShortestAxis();
    if (path_ == DspPath::kDepthwise) {
      const dsp::View same_for_every_pixel{w.address, w.dtype};
      for (int64_t i = 0; i < sums.extents[axis]; ++i) {
        dsp::MultiplyAdd(sums.Slab(axis, i), dy.Slab(axis, i), same_for_every_pixel,
                         sums.SlabSize(axis));
      }
      return;
    }
    const int64_t width = sums.extents[kChannelAxis] / groups;
    const int64_t depth = dy.extents[kChannelAxis] / groups;
    for (int64_t group = 0; group < groups; ++group) {
      const Block group_sums = sums.Pick(kChannelAxis, group * width, width);
      const Block group_dy = dy.Pick(kChannelAxis, group * depth, depth);
      const dsp::View matrix = w.Pick(2, group * depth, depth).Slab(0, 0);
      for (int64_t i = 0; i < sums.extents[axis]; ++i) {
        dsp::MatrixMultiplyAdd(group_sums.Slab(axis, i), group_dy.Slab(axis, i), matrix,
                               group_sums.SlabSize(axis), depth, start);
      }
    }
  }

  Geometry geometry_;
  Tile tile_;
  Tile count_;
  DspPath path_;
  Block dy_;
  Block w_;
  Block dx_;
  InputStream dy_stream_;
  InputStream w_stream_;
  OutputStream dx_stream_;
};

}  // namespace

void DspProgram(uint8_t* dy, uint8_t* w, uint8_t* dx, uint8_t* workspace) {
  DspCore(ReadTiling<DspTiling>(workspace), dy, w, dx).Run();
}

}  // namespace tilebench::conv2d
