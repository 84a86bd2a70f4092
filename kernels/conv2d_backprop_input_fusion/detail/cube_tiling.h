#pragma once

#include <cstdint>

#include "kernels/conv2d_backprop_input_fusion/detail/geometry.h"
#include "kernels/conv2d_backprop_input_fusion/detail/phase.h"
#include "kernels/conv2d_backprop_input_fusion/detail/tile.h"
#include "tilebench/chip/emulator/address.h"

namespace tilebench::conv2d {

// A local memory's buffers for one operand.
struct QueueSize {
  int64_t count = 1;
  int64_t bytes = 0;  // each

  [[nodiscard]] int64_t total() const { return count * bytes; }
};

// What the host tells the cube cores. A tile is a product of M pixels of one image and one phase,
// by N channels of dx; its rows, columns and taps count those of the phase. A step of the tile is
// what L1 holds, and goes through L0A and L0B `base_k` at a time.
struct CubeTiling {
  Geometry geometry;  // with groups merged
  Tile tile;
  int64_t base_k = 0;
  QueueSize dy_l1;
  QueueSize w_l1;
  QueueSize l0a;
  QueueSize l0b;
  QueueSize l0c;
  DType dtype = DType::kFloat16;
  bool hf32 = false;
  uint8_t unused[6] = {};  // in place of padding
};

// Elements in a row of a fractal.
constexpr int64_t ChannelBlock(DType dtype) { return kBlockBytes / SizeOf(dtype); }

// The largest phase, with its channels padded to whole fractals.
inline Tile WholePhase(const Geometry& geometry, DType dtype) {
  const Phases rows = PhasesOf(geometry.height);
  const Phases columns = PhasesOf(geometry.width);
  return {.images = geometry.batch,
          .rows = rows.most_positions,
          .columns = columns.most_positions,
          .groups = geometry.groups,
          .in_channels = RoundUp(geometry.in_channels, kFractalRows),
          .out_channels = RoundUp(geometry.out_channels, ChannelBlock(dtype)),
          .tap_rows = rows.most_taps,
          .tap_columns = columns.most_taps};
}

// Of all the phases. Those at the far edge of a phase smaller than the largest may be empty.
inline int64_t CubeTileCount(const Geometry& geometry, const Tile& count) {
  return count.pixels() * count.channels() * PhasesOf(geometry.height).count *
         PhasesOf(geometry.width).count;
}

// The device code. dy is NHWC, w is FRACTAL_ZT and dx is NHWC1C0.
void CubeProgram(uint8_t* dy, uint8_t* w, uint8_t* dx, uint8_t* tiling);

}  // namespace tilebench::conv2d
