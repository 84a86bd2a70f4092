#pragma once

#include <cstdint>

#include "kernels/conv2d_backprop_input_fusion/detail/geometry.h"
#include "kernels/conv2d_backprop_input_fusion/detail/tile.h"

namespace tilebench::conv2d {

enum class DspPath : uint8_t {
  kGeneral,    // a matrix product per tap and group, with a group's channels along the lanes
  kPointwise,  // the same on flattened pixels; a single product writes each tile, uncleared
  kDepthwise,  // an elementwise product per tap, with the groups along the lanes
};

constexpr int64_t kMaxDspBuffers = 3;
// Private memory in which the smallest tile of any convolution fits.
constexpr int64_t kLeastTileBytes = 512;

// Equal buffers, end to end in private memory.
struct BufferSet {
  int64_t offset = 0;
  int64_t count = 0;
  int64_t bytes = 0;  // each

  [[nodiscard]] int64_t end() const { return offset + count * bytes; }
};

// What the host leaves in the workspace for every core to read.
//
// Each element of dx is one chain of fused multiply-adds, by tap and then by output channel,
// whatever the tile. So a tile cuts the output channels only if it has one tap, and the kernel's
// width only if it has one row of taps. One with several groups has all of their channels.
struct DspTiling {
  Geometry geometry;
  Tile tile;
  // An operand with no buffer is resident, and is used where it lies.
  BufferSet dy;
  BufferSet weights;
  BufferSet sums;  // float32 sums that are converted on their way out; none if `dx` holds them
  BufferSet dx;
  DspPath path = DspPath::kGeneral;
  DType dtype = DType::kFloat32;
  uint8_t unused[6] = {};  // in place of padding
};

constexpr Tile WholeProblem(const Geometry& geometry) {
  return {geometry.batch,         geometry.height.input, geometry.width.input,
          geometry.groups,        geometry.in_channels,  geometry.out_channels,
          geometry.height.kernel, geometry.width.kernel};
}

// The device code of all three DSP kernels. The workspace holds a DspTiling.
void DspProgram(uint8_t* dy, uint8_t* w, uint8_t* dx, uint8_t* workspace);

}  // namespace tilebench::conv2d
