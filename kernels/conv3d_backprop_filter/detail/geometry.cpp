#include "kernels/conv3d_backprop_filter/detail/geometry.h"

namespace tilebench::conv3d {

Geometry GeometryOf(const LaunchParam& param) {
  const Params& params = param.params;
  const int64_t groups = params.Int("groups");
  return {.batch = params.Ints("input")[0],
          .groups = groups,
          .in_channels = params.Ints("weight")[1],
          .out_channels = params.Ints("weight")[0] / groups,
          .d = ConvAxisOf(kForm, params, 0),
          .h = ConvAxisOf(kForm, params, 1),
          .w = ConvAxisOf(kForm, params, 2),
          .element_bytes = SizeOf(param.dtype)};
}

}  // namespace tilebench::conv3d
