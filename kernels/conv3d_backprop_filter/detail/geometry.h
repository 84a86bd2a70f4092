#pragma once

#include <cstdint>

#include "kernels/common/convolution.h"
#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/ops/launch_param.h"

namespace tilebench::conv3d {

constexpr ConvForm kForm = {.spatial_axes = 3,
                            .channels_last = false,
                            .input = "[N,Ci,D,H,W]",
                            .weight = "[Co,Ci/groups,kD,kH,kW]"};

// The length of a part, when `whole` is cut evenly into the fewest parts of at most `most`.
constexpr int64_t EvenPart(int64_t whole, int64_t most) {
  return CeilDiv(whole, CeilDiv(whole, most));
}

// A convolution. For each group, batch entry, output plane and kernel plane, its filter gradient
// gains the product of an M x K matrix (dy) and a K x N one (x, unfolded).
struct Geometry {
  int64_t batch = 1;
  int64_t groups = 1;
  int64_t in_channels = 1;   // of one group
  int64_t out_channels = 1;  // of one group
  ConvAxis d, h, w;
  int64_t element_bytes = 2;

  [[nodiscard]] int64_t c0() const { return kBlockBytes / element_bytes; }
  [[nodiscard]] int64_t taps() const { return h.kernel * w.kernel; }
  [[nodiscard]] int64_t m() const { return RoundUp(out_channels, kFractalRows); }
  [[nodiscard]] int64_t n() const { return taps() * RoundUp(in_channels, c0()); }
  [[nodiscard]] int64_t k() const { return RoundUp(h.output * w.output, c0()); }
};

// Takes parameters that CheckConvolution accepts.
Geometry GeometryOf(const LaunchParam& param);

// The cube may take several groups as one. Their gradients are then the blocks on the diagonal of
// its result. The rest, which pairs one group's dy with another's x, is never read.
// This is how many: the knob's value, or the divisor of the groups that leaves the least work.
int64_t MergedGroups(const LaunchParam& param);
// The convolution that the cube computes. MergedGroups must divide the groups.
Geometry MergedGeometryOf(const LaunchParam& param);

}  // namespace tilebench::conv3d
