#pragma once

#include <array>
#include <cstdint>

#include "reference/result.h"

namespace tilebench::reference {

struct Conv3dAttributes {
  std::array<int64_t, 3> stride = {1, 1, 1};
  std::array<int64_t, 3> dilation = {1, 1, 1};
  std::array<int64_t, 6> padding = {};  // front, back, up, down, left, right
  int64_t groups = 1;
  // Takes the padding of H and W as zeros that are multiplied, as img2col does. That matters only
  // where dy is infinite or NaN: such a term is then NaN.
  bool multiplies_plane_padding = false;
};

// From x [N,Ci,D,H,W] and dy [N,Co,Do,Ho,Wo], the gradient of a `weight` [Co,Ci/groups,kD,kH,kW].
Result Conv3dBackpropFilter(const Tensor& x, const Tensor& dy, const Shape& weight,
                            const Conv3dAttributes& attributes);

}  // namespace tilebench::reference
