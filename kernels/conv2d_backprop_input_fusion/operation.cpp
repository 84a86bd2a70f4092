#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "kernels/common/checks.h"
#include "kernels/common/expected.h"
#include "kernels/conv2d_backprop_input_fusion/detail/geometry.h"
#include "kernels/conv2d_backprop_input_fusion/detail/kernels.h"
#include "kernels/conv2d_backprop_input_fusion/detail/placement.h"
#include "reference/reference.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/ops/registry.h"
#include "tilebench/values/precision/hypothesis.h"
#include "tilebench/values/precision/window.h"

namespace tilebench::conv2d {
namespace {

Window WindowOf(const Params& params) {
  const Shape& weight = params.Ints("weight");
  return MakeWindow({"height", "width"}, {weight[1], weight[2]}, params.Ints("stride"),
                    params.Ints("dilation"), params.Ints("padding"));
}

// The terms of dx[n, position, ci] are dy[n, step, co] * w[co, tap, ci], for each tap that lands on
// the position at some step.
TermWalk InputWalk(const Shape& dy, const Shape& w, const Shape& dx, const Window& window,
                   int64_t element) {
  const Shape at = Unravel(element, dx);
  TermWalk walk(3);
  int64_t dy_stride = dy[3];
  int64_t w_stride = w[3];
  for (int axis = 1; axis >= 0; --axis) {
    const WindowAxis& along = window[axis];
    for (int64_t tap = 0; tap < along.taps; ++tap) {
      const int64_t distance = at[1 + axis] - along.Position(0, tap);
      const int64_t step = distance / along.stride;
      const bool inside = along.unchecked || (distance >= 0 && step < dy[1 + axis]);
      const bool lands = inside && distance % along.stride == 0;
      walk[axis].push_back({lands ? step * dy_stride : TermOffset::kPadding, tap * w_stride});
    }
    dy_stride *= dy[1 + axis];
    w_stride *= along.taps;
  }
  const int64_t per_group = w[0] / (dx[3] / w[3]);
  const int64_t first = at[3] / w[3] * per_group;
  for (int64_t co = first; co < first + per_group; ++co) {
    walk[2].push_back({at[0] * dy_stride + co, co * w_stride + at[3] % w[3]});
  }
  return walk;
}

Formula InputFormula(const std::vector<Tensor>& inputs, const Shape& dx, const Window& window) {
  return {.operands = inputs,
          .axes = {"kernel row", "kernel column", "output channel"},
          .walk = [dy = inputs[0].shape(), w = inputs[1].shape(), dx, window](int64_t element) {
            return InputWalk(dy, w, dx, window, element);
          }};
}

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

  // dx as a sum over the kernel's taps and the output channels of its group.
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
        InputFormula(inputs, param.outputs[0].shape, WindowOf(param.params)))};
  }

  // The ways to get the window wrong.
  [[nodiscard]] std::vector<Hypothesis> Hypotheses(const LaunchParam& param,
                                                   const std::vector<Tensor>& inputs,
                                                   size_t /*output*/) const override {
    return WindowHypotheses(WindowOf(param.params),
                            [inputs, dx = param.outputs[0].shape](const Window& window) {
                              return InputFormula(inputs, dx, window);
                            });
  }
};

TILEBENCH_REGISTER_OPERATION(Conv2dOperation);

}  // namespace
}  // namespace tilebench::conv2d
