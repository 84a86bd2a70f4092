#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/ops/params.h"
#include "tilebench/ops/status.h"

// The parameters of any convolution: input, weight, stride, dilation, padding and groups.
namespace tilebench {

// The order of the extents in params.input and params.weight. Both begin with N or Co.
struct ConvForm {
  int spatial_axes;  // 2 for height and width; 3 with depth before them
  bool channels_last;
  const char* input;  // for people: "[N,H,W,Ci]"
  const char* weight;
};

// One spatial axis of the forward convolution.
struct ConvAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;

  [[nodiscard]] int64_t padded_input() const { return pad_before + input + pad_after; }
  // How much of the padded input lies under `outputs` consecutive outputs.
  [[nodiscard]] int64_t Reach(int64_t outputs) const {
    return (outputs - 1) * stride + (kernel - 1) * dilation + 1;
  }
};

// Those six parameters, and then the operator's `own`.
std::vector<ParamSpec> ConvolutionSpecs(const ConvForm& form, const std::vector<ParamSpec>& own);

// Whether the parameters form a convolution. Their lists must have the lengths that the specs give.
// Every number that passes is below 2^31, as are the outputs, so no product of two overflows.
Status CheckConvolution(const ConvForm& form, const Params& params);

// The knob of a cube kernel that takes several groups as one, and whether its value is valid.
constexpr const char* kMergedGroupsKnob = "merged_groups";
Status CheckMergedGroups(int64_t groups, int64_t merged);

// Spatial axis number `index`, from the outermost. Its output is 0 if the kernel does not fit.
ConvAxis ConvAxisOf(const ConvForm& form, const Params& params, int index);

}  // namespace tilebench
