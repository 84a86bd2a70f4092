#include "kernels/common/convolution.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "tilebench/tensor/tensor.h"

namespace tilebench {
namespace {

constexpr int64_t kMaxConvParam = INT32_MAX;

Status CheckRanges(const Params& params) {
  for (const std::string key : {"input", "weight", "stride", "dilation", "padding"}) {
    const int64_t least = key == "padding" ? 0 : 1;
    const auto [lowest, highest] = std::ranges::minmax(params.Ints(key));
    if (lowest < least || highest > kMaxConvParam) {
      return Status::Invalid(fmt::format("params.{}: expected entries from {} to {}, not {}", key,
                                         least, kMaxConvParam, FormatParam(params.at(key))));
    }
  }
  return Status::OkStatus();
}

Status CheckChannels(const ConvForm& form, const Params& params) {
  const int channel_axis = form.channels_last ? 1 + form.spatial_axes : 1;
  const Shape& weight = params.Ints("weight");
  const int64_t in_channels = params.Ints("input")[channel_axis];
  const int64_t groups = params.Int("groups");
  if (groups < 1 || in_channels % groups != 0 || weight[0] % groups != 0) {
    return Status::Invalid(
        fmt::format("params.groups: expected a positive divisor of both the {} input channels "
                    "and the {} output channels, not {}",
                    in_channels, weight[0], groups));
  }
  if (weight[channel_axis] != in_channels / groups) {
    return Status::Invalid(
        fmt::format("params.weight[{}]: expected Ci/groups = {}/{} = {}, not {}; "
                    "input is {}, and weight is {}",
                    channel_axis, in_channels, groups, in_channels / groups, weight[channel_axis],
                    form.input, form.weight));
  }
  return Status::OkStatus();
}

// The C interfaces report these too, so they name no key.
Status CheckAxis(const ConvAxis& axis, const char* name) {
  if (axis.output == 0) {
    return Status::Invalid(fmt::format(
        "these shapes form no convolution: in {}, a kernel of {} with dilation {} spans {}, but "
        "the padded input has only {}; use a smaller kernel or dilation, or more padding",
        name, axis.kernel, axis.dilation, axis.Reach(1), axis.padded_input()));
  }
  if (axis.output > kMaxConvParam) {
    return Status::Invalid(
        fmt::format("dy's {} would be {}, past the limit of {}; use less padding", name,
                    axis.output, kMaxConvParam));
  }
  return Status::OkStatus();
}

}  // namespace

std::vector<ParamSpec> ConvolutionSpecs(const ConvForm& form, const std::vector<ParamSpec>& own) {
  const int axes = form.spatial_axes;
  const char* const each_axis = axes == 3 ? "[depth,height,width]" : "[height,width]";
  const char* const each_side =
      axes == 3 ? "[front,back,up,down,left,right]" : "[up,down,left,right]";
  std::vector<ParamSpec> specs = {
      {"input", Shape(2 + axes, 1), std::string("the input's shape, ") + form.input,
       /*required=*/true},
      {"weight", Shape(2 + axes, 1), std::string("the weights' shape, ") + form.weight,
       /*required=*/true},
      {"stride", Shape(axes, 1), each_axis},
      {"dilation", Shape(axes, 1), each_axis},
      {"padding", Shape(2 * axes, 0), each_side},
      {"groups", int64_t{1}, "independent convolutions over equal parts of the channels"}};
  specs.insert(specs.end(), own.begin(), own.end());
  return specs;
}

Status CheckConvolution(const ConvForm& form, const Params& params) {
  if (Status status = CheckRanges(params); !status.Ok()) return status;
  if (Status status = CheckChannels(form, params); !status.Ok()) return status;
  constexpr const char* kAxisNames[] = {"depth", "height", "width"};
  for (int index = 0; index < form.spatial_axes; ++index) {
    const char* const name = kAxisNames[std::size(kAxisNames) - form.spatial_axes + index];
    if (Status status = CheckAxis(ConvAxisOf(form, params, index), name); !status.Ok()) {
      return status;
    }
  }
  return Status::OkStatus();
}

Status CheckMergedGroups(int64_t groups, int64_t merged) {
  if (groups % merged == 0) return Status::OkStatus();
  return Status::Invalid(fmt::format("tuning.{}: expected a divisor of groups, which is {}, not {}",
                                     kMergedGroupsKnob, groups, merged));
}

ConvAxis ConvAxisOf(const ConvForm& form, const Params& params, int index) {
  const int position = (form.channels_last ? 1 : 2) + index;
  ConvAxis axis = {.input = params.Ints("input")[position],
                   .kernel = params.Ints("weight")[position],
                   .stride = params.Ints("stride")[index],
                   .dilation = params.Ints("dilation")[index],
                   .pad_before = params.Ints("padding")[2 * index],
                   .pad_after = params.Ints("padding")[2 * index + 1]};
  const int64_t slack = axis.padded_input() - axis.Reach(1);
  axis.output = slack < 0 ? 0 : slack / axis.stride + 1;
  return axis;
}

}  // namespace tilebench
