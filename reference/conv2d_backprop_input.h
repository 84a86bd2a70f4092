#pragma once

#include <array>
#include <cstdint>

#include "reference/result.h"

namespace tilebench::reference {

struct Conv2dAttributes {
  std::array<int64_t, 2> stride = {1, 1};
  std::array<int64_t, 2> dilation = {1, 1};
  std::array<int64_t, 4> padding = {};  // up, down, left, right
  int64_t groups = 1;
};

// From dy [N,Ho,Wo,Co] and w [Co,kH,kW,Ci/groups], the gradient of an `input` [N,H,W,Ci].
Result Conv2dBackpropInput(const Tensor& dy, const Tensor& w, const Shape& input,
                           const Conv2dAttributes& attributes);

}  // namespace tilebench::reference
