#include "kernels/conv2d_backprop_input_fusion/detail/geometry.h"

#include <algorithm>

namespace tilebench::conv2d {
namespace {

Axis AxisOf(const Params& params, int index) {
  const ConvAxis axis = ConvAxisOf(kForm, params, index);
  return {axis.input, axis.output, axis.kernel, axis.stride, axis.dilation, axis.pad_before};
}

}  // namespace

Share Axis::Sources(Share targets, Share taps) const {
  const auto first_reaching = [&](int64_t target, int64_t tap) {
    return std::min(output, CeilDiv(std::max<int64_t>(0, target - Target(0, tap)), stride));
  };
  return {first_reaching(targets.begin, taps.end - 1), first_reaching(targets.end, taps.begin)};
}

int64_t Axis::MostSources(int64_t targets, int64_t taps) const {
  return std::min(output, CeilDiv(targets + (taps - 1) * dilation, stride));
}

Geometry Geometry::Flattened() const {
  const int64_t pixels = batch * height.input * width.input;
  return {.width = {.input = pixels, .output = pixels},
          .groups = groups,
          .in_channels = in_channels,
          .out_channels = out_channels};
}

Geometry GeometryOf(const Params& params) {
  const int64_t groups = params.Int("groups");
  return {.batch = params.Ints("input")[0],
          .height = AxisOf(params, 0),
          .width = AxisOf(params, 1),
          .groups = groups,
          .in_channels = params.Ints("weight")[3],
          .out_channels = params.Ints("weight")[0] / groups};
}

}  // namespace tilebench::conv2d
