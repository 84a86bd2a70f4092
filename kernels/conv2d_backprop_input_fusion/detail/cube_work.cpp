#include "kernels/conv2d_backprop_input_fusion/detail/cube_work.h"

#include <algorithm>

namespace tilebench::conv2d {
namespace {

TileSide SideOf(const Phase& phase, Share positions) {
  return {phase, {positions.begin, std::min(positions.end, phase.positions)}};
}

StepSide SideOf(const Axis& axis, const TileSide& side, Share taps) {
  return {taps, DyWindowOf(axis, side.phase, side.positions, taps)};
}

}  // namespace

CubeWork::CubeWork(const CubeTiling& tiling)
    : geometry_(tiling.geometry),
      tile_(tiling.tile),
      whole_(WholePhase(geometry_, tiling.dtype)),
      first_rows_(PhaseOf(geometry_.height, 0)),
      first_columns_(PhaseOf(geometry_.width, 0)) {}

int64_t CubeWork::tiles() const { return CubeTileCount(geometry_, CountTiles(whole_, tile_)); }

// Phases differ in their taps, and change fastest so that each core gets its share of each.
// Channels change slowest, so that consecutive tiles can share their weights.
CubeTile CubeWork::TileAt(int64_t index) const {
  PieceIndex pieces(index);
  const auto next_phase = [&](const Axis& axis, const Phase& first) {
    const int64_t phase = pieces.Next(PhaseCount(axis), 1).begin;
    return phase == 0 ? first : PhaseOf(axis, phase);
  };
  const Phase column_phase = next_phase(geometry_.width, first_columns_);
  const Phase row_phase = next_phase(geometry_.height, first_rows_);
  CubeTile tile;
  tile.columns = SideOf(column_phase, pieces.Next(whole_.columns, tile_.columns));
  tile.rows = SideOf(row_phase, pieces.Next(whole_.rows, tile_.rows));
  tile.image = pieces.Next(whole_.images, 1).begin;
  tile.in_channels = pieces.Next(whole_.in_channels, tile_.in_channels);
  tile.group = pieces.Next(whole_.groups, 1).begin;
  return tile;
}

int64_t CubeWork::StepsOf(const CubeTile& tile) const {
  return CeilDiv(tile.rows.phase.taps, tile_.tap_rows) *
         CeilDiv(tile.columns.phase.taps, tile_.tap_columns) *
         CeilDiv(geometry_.out_channels, tile_.out_channels);
}

CubeStep CubeWork::StepAt(const CubeTile& tile, int64_t index) const {
  PieceIndex pieces(index);
  CubeStep step;
  step.columns = SideOf(geometry_.width, tile.columns,
                        pieces.Next(tile.columns.phase.taps, tile_.tap_columns));
  step.rows =
      SideOf(geometry_.height, tile.rows, pieces.Next(tile.rows.phase.taps, tile_.tap_rows));
  step.out_channels = pieces.Next(geometry_.out_channels, tile_.out_channels);
  return step;
}

}  // namespace tilebench::conv2d
