#pragma once

#include <string>

#include "kernels/common/test_support.h"
#include "kernels/conv2d_backprop_input_fusion/detail/geometry.h"
#include "kernels/conv2d_backprop_input_fusion/detail/kernels.h"

// What this folder's tests share.
namespace tilebench::conv2d {

inline Plan PlanOf(const Request& request) {
  return MakePlan(FindOperation(kOperationName), request);
}

inline std::string RefusalOf(const Request& request) {
  return RefusalBy([&] { PlanOf(request); });
}

inline LaunchTiming WarmTiming(const Request& request) {
  return TimingOf(PlanOf(request)).warm.at(0);
}

// A valid convolution with so many channels in each group.
inline Params AnyConvolution(Dice& dice, int64_t groups, int64_t in_channels,
                             int64_t out_channels) {
  const auto taps = [&] { return dice.OneOf({1, 1, 2, 3, 3, 5}); };
  const auto step = [&] { return dice.OneOf({1, 1, 1, 2, 2, 3, 4}); };
  const auto pad = [&] { return dice.OneOf({0, 0, 1, 2, 7}); };
  for (;;) {
    Params params{
        {"input", Shape{dice.UpTo(3), dice.UpTo(12), dice.UpTo(20), groups * in_channels}},
        {"weight", Shape{groups * out_channels, taps(), taps(), in_channels}},
        {"stride", Shape{step(), step()}},
        {"dilation", Shape{step(), step()}},
        {"padding", Shape{pad(), pad(), pad(), pad()}},
        {"groups", groups}};
    if (CheckConvolution(kForm, params).Ok()) return params;
  }
}

}  // namespace tilebench::conv2d
