#include <fmt/core.h>

#include <algorithm>

#include "kernels/common/checks.h"
#include "kernels/common/expected.h"
#include "kernels/conv2d_backprop_input_fusion/detail/geometry.h"
#include "kernels/conv2d_backprop_input_fusion/detail/kernels.h"
#include "kernels/conv2d_backprop_input_fusion/detail/placement.h"
#include "kernels/conv2d_backprop_input_fusion/hypotheses.h"
#include "reference/conv2d_backprop_input.h"
#include "tilebench/ops/registry.h"

namespace tilebench::conv2d {
namespace {

Status CheckType(DType dtype, const Device& device) {
  if (!device.is_dsp()) return CheckAscendFloat(dtype);
  if (dtype == DType::kFloat32 || (dtype == DType::kFloat16 && device.has_float16)) {
    return Status::OkStatus();
  }
  return Status::Invalid(fmt::format("dtype: expected float32{} on {}, not {}",
                                     device.has_float16 ? " or float16" : "", device.name,
                                     Name(dtype)));
}

// Despite the name, which is MindSpore Lite's, no bias or activation is fused in.
class Conv2dOperation final : public Operation {
 public:
  Conv2dOperation() : Operation(MakeKernels()) {}

  [[nodiscard]] std::string Name() const override { return kOperationName; }
  [[nodiscard]] std::string Summary() const override {
    return "the input gradient of a 2-D convolution: dy, w -> dx, in NHWC";
  }
  [[nodiscard]] std::string DefaultDevice() const override { return "mt7004"; }

  [[nodiscard]] std::vector<ParamSpec> ParamSpecs() const override {
    return ConvolutionSpecs(
        kForm, {{"core_mask", kEveryCore, "bit i lets the launch use core i; -1 is every core"},
                {.name = "storage",
                 .fallback = std::string("shared"),
                 .help = "where a DSP keeps the tensors: in DDR, or in one core's private memory",
                 .choices = {"shared", "private"}},
                {"hf32", false, "round float32 inputs to HF32 on the cube"}});
  }

  Status InferShape(LaunchParam& param) const override {
    if (Status status = CheckConvolution(kForm, param.params); !status.Ok()) return status;
    if (Status status = CheckType(param.dtype, param.device); !status.Ok()) return status;
    if (Status status = CheckHf32(param); !status.Ok()) return status;
    const Geometry geometry = GeometryOf(param.params);
    param.inputs = {{"dy", param.dtype, geometry.DyShape(), {"n", "h", "w", "co"}},
                    {"w", param.dtype, geometry.WeightShape(), {"co", "kh", "kw", "ci"}}};
    param.outputs = {{"dx", param.dtype, geometry.DxShape(), {"n", "h", "w", "ci"}}};
    return CheckPlacement(param);
  }

  [[nodiscard]] std::vector<Expected> Reference(const LaunchParam& param,
                                                const std::vector<Tensor>& inputs) const override {
    const Params& params = param.params;
    reference::Conv2dAttributes attributes = {.groups = params.Int("groups")};
    std::ranges::copy(params.Ints("stride"), attributes.stride.begin());
    std::ranges::copy(params.Ints("dilation"), attributes.dilation.begin());
    std::ranges::copy(params.Ints("padding"), attributes.padding.begin());
    return {ExpectedFrom(
        param,
        reference::Conv2dBackpropInput(inputs[0], inputs[1], params.Ints("input"), attributes),
        FormulaOf(param, inputs))};
  }

  [[nodiscard]] std::vector<Hypothesis> Hypotheses(const LaunchParam& param,
                                                   const std::vector<Tensor>& inputs,
                                                   size_t /*output*/) const override {
    return HypothesesOf(param, inputs);
  }
};

TILEBENCH_REGISTER_OPERATION(Conv2dOperation);

}  // namespace
}  // namespace tilebench::conv2d
