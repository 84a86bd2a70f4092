#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tilebench/tensor/tensor.h"

// Float64 references. They take tensors of any type, whose shapes the caller has checked, and give
// the same bits for any thread count. Padding adds no term, so an infinity or a NaN spreads exactly
// as it does in a plain loop over the real terms.
namespace tilebench::reference {

// An output, with the facts about its sums from which an error bound follows.
struct Result {
  Tensor values;      // float64
  int64_t terms = 1;  // no element is a sum of more terms than this
  // Factors whose product is at least the sum of the finite |terms| of each element, in the form
  // that Expected::magnitude takes.
  std::vector<Tensor> magnitude;
};

// x + y, for tensors of one shape. That is a single operation, so there is no `magnitude`.
Result Add(const Tensor& x, const Tensor& y);

// [m,k] times [k,n].
Result Matmul(const Tensor& a, const Tensor& b);

struct Conv2dAttributes {
  std::array<int64_t, 2> stride = {1, 1};
  std::array<int64_t, 2> dilation = {1, 1};
  std::array<int64_t, 4> padding = {};  // up, down, left, right
  int64_t groups = 1;
};

// From dy [N,Ho,Wo,Co] and w [Co,kH,kW,Ci/groups], the gradient of an `input` [N,H,W,Ci].
Result Conv2dBackpropInput(const Tensor& dy, const Tensor& w, const Shape& input,
                           const Conv2dAttributes& attributes);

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
