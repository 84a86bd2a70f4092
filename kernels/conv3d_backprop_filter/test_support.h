#pragma once

#include <algorithm>
#include <string>

#include "kernels/common/test_support.h"

// What this folder's tests share.
namespace tilebench::conv3d {

inline Plan PlanOf(const Request& request) {
  return MakePlan(FindOperation("conv3d_backprop_filter"), request);
}

inline std::string RefusalOf(const Request& request) {
  return RefusalBy([&] { PlanOf(request); });
}

inline Request Conv(const Shape& input, const Shape& weight, const Params& more = {}) {
  return {.params = Convolution(input, weight, more)};
}

// A valid convolution, in any type and on any generation of chip.
inline Request AnyRequest(Dice& dice, int64_t groups) {
  Shape input = {dice.UpTo(3), 0};
  Shape weight = {groups * dice.OneOf({1, 5, 16, 33, 150}), dice.OneOf({1, 3, 16, 17, 40})};
  input[1] = groups * weight[1];
  Shape stride, dilation, padding;
  for (const int64_t most : {4, 20, 45}) {
    weight.push_back(dice.OneOf({1, 1, 2, 3, 3, 5}));
    stride.push_back(dice.OneOf({1, 1, 2, 3}));
    dilation.push_back(dice.OneOf({1, 1, 1, 2, 3}));
    const int64_t before = dice.OneOf({0, 0, 1, 2, 6});
    const int64_t after = dice.OneOf({0, 0, 1, 2, 6});
    padding.insert(padding.end(), {before, after});
    const int64_t span = (weight.back() - 1) * dilation.back() + 1;
    input.push_back(std::max(dice.UpTo(most), span - before - after));
  }
  Request request =
      Conv(input, weight,
           {{"stride", stride}, {"dilation", dilation}, {"padding", padding}, {"groups", groups}});
  request.dtype = dice.OneOf({DType::kFloat16, DType::kBfloat16, DType::kFloat32});
  request.device = dice.OneOf({"ascend910b1", "ascend910b4", "ascend950"});
  return request;
}

}  // namespace tilebench::conv3d
