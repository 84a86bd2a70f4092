#pragma once

#include <cstdint>

#include "kernels/common/convolution.h"
#include "tilebench/base/arithmetic.h"
#include "tilebench/ops/params.h"
#include "tilebench/tensor/tensor.h"

namespace tilebench::conv2d {

constexpr ConvForm kForm = {.spatial_axes = 2,
                            .channels_last = true,
                            .input = "[N,H,W,Ci]",
                            .weight = "[Co,kH,kW,Ci/groups]"};

// The height or the width of a convolution. dy's position `source` adds, through each tap, into
// dx's position Target(source, tap); targets outside dx are dropped.
struct Axis {
  int64_t input = 1;   // dx's extent
  int64_t output = 1;  // dy's
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;

  [[nodiscard]] int64_t Target(int64_t source, int64_t tap) const {
    return source * stride - pad_before + tap * dilation;
  }
  // The positions of dy from the first to the last that could reach `targets` through `taps`. For
  // a single tap, each of them does.
  [[nodiscard]] Share Sources(Share targets, Share taps) const;
  // The most Sources that so many consecutive targets and taps can have.
  [[nodiscard]] int64_t MostSources(int64_t targets, int64_t taps) const;
  // Whether dy and dx correspond position for position.
  [[nodiscard]] bool IsIdentity() const {
    return kernel == 1 && stride == 1 && pad_before == 0 && input == output;
  }
};

struct Geometry {
  int64_t batch = 1;
  Axis height;
  Axis width;
  int64_t groups = 1;
  int64_t in_channels = 1;   // of dx, per group
  int64_t out_channels = 1;  // of dy, per group

  [[nodiscard]] Shape DyShape() const {
    return {batch, height.output, width.output, groups * out_channels};
  }
  [[nodiscard]] Shape WeightShape() const {
    return {groups * out_channels, height.kernel, width.kernel, in_channels};
  }
  [[nodiscard]] Shape DxShape() const {
    return {batch, height.input, width.input, groups * in_channels};
  }

  [[nodiscard]] bool IsDepthwise() const { return in_channels == 1 && out_channels == 1; }
  [[nodiscard]] bool IsPointwise() const { return height.IsIdentity() && width.IsIdentity(); }
  // A pointwise convolution as one row of all its pixels, which tiles without ragged edges.
  [[nodiscard]] Geometry Flattened() const;
};

// Takes parameters that CheckConvolution accepts.
Geometry GeometryOf(const Params& params);

}  // namespace tilebench::conv2d
