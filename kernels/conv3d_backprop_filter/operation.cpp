#include <algorithm>
#include <vector>

#include "kernels/common/checks.h"
#include "kernels/common/expected.h"
#include "kernels/conv3d_backprop_filter/detail/geometry.h"
#include "kernels/conv3d_backprop_filter/detail/kernels.h"
#include "reference/reference.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/ops/registry.h"
#include "tilebench/values/precision/hypothesis.h"
#include "tilebench/values/precision/window.h"

namespace tilebench::conv3d {
namespace {

Window WindowOf(const Params& params) {
  const Shape& weight = params.Ints("weight");
  return MakeWindow({"depth", "height", "width"}, {weight[2], weight[3], weight[4]},
                    params.Ints("stride"), params.Ints("dilation"), params.Ints("padding"));
}

// The terms of dw[co, ci, taps] are x[n, ci of co's group, position] * dy[n, co, step].
TermWalk FilterWalk(const Shape& x, const Shape& dy, const Shape& dw, const Window& window,
                    int64_t element) {
  const Shape at = Unravel(element, dw);
  const int64_t group = at[0] / (dw[0] / (x[1] / dw[1]));
  TermWalk walk(4);
  int64_t x_stride = 1;
  int64_t dy_stride = 1;
  for (int axis = 2; axis >= 0; --axis) {
    for (int64_t step = 0; step < dy[2 + axis]; ++step) {
      const int64_t position = window[axis].Position(step, at[2 + axis]);
      const bool inside = window[axis].unchecked || (position >= 0 && position < x[2 + axis]);
      walk[1 + axis].push_back(
          {inside ? position * x_stride : TermOffset::kPadding, step * dy_stride});
    }
    x_stride *= x[2 + axis];
    dy_stride *= dy[2 + axis];
  }
  for (int64_t n = 0; n < x[0]; ++n) {
    walk[0].push_back(
        {(n * x[1] + group * dw[1] + at[1]) * x_stride, (n * dy[1] + at[0]) * dy_stride});
  }
  return walk;
}

Formula FilterFormula(const std::vector<Tensor>& inputs, const Shape& dw, const Window& window) {
  return {.operands = inputs,
          .axes = {"batch", "depth", "height", "width"},
          .walk = [x = inputs[0].shape(), dy = inputs[1].shape(), dw, window](int64_t element) {
            return FilterWalk(x, dy, dw, window, element);
          }};
}

class Conv3dOperation final : public Operation {
 public:
  Conv3dOperation() : Operation(MakeKernels()) {}

  [[nodiscard]] std::string Name() const override { return "conv3d_backprop_filter"; }
  [[nodiscard]] std::string Summary() const override {
    return "the gradient of a 3-D convolution's weights, on the cube";
  }

  [[nodiscard]] std::vector<ParamSpec> ParamSpecs() const override {
    return ConvolutionSpecs(
        kForm,
        {{"hf32", false, "round float32 inputs to HF32 before multiplying"},
         {"transdata", false, "change layouts with TransData launches, and count their time"}});
  }

  Status InferShape(LaunchParam& param) const override {
    if (Status status = CheckConvolution(kForm, param.params); !status.Ok()) return status;
    if (Status status = CheckAscendFloat(param.dtype); !status.Ok()) return status;
    if (Status status = CheckHf32(param); !status.Ok()) return status;
    const Geometry g = GeometryOf(param);
    const Shape& weight = param.params.Ints("weight");
    param.inputs = {{"x", param.dtype, param.params.Ints("input"), {"n", "ci", "d", "h", "w"}},
                    {"dy",
                     param.dtype,
                     {g.batch, weight[0], g.d.output, g.h.output, g.w.output},
                     {"n", "co", "do", "ho", "wo"}}};
    param.outputs = {{"dw", DType::kFloat32, weight, {"co", "ci", "kd", "kh", "kw"}}};
    return Status::OkStatus();
  }

  // dw as a sum over the batch and the positions of dy.
  [[nodiscard]] std::vector<Expected> Reference(const LaunchParam& param,
                                                const std::vector<Tensor>& inputs) const override {
    const Params& params = param.params;
    // Img2col multiplies the padding of a plane as zeros, which matters only to an infinite dy.
    reference::Conv3dAttributes attributes = {.groups = params.Int("groups"),
                                              .multiplies_plane_padding = true};
    std::ranges::copy(params.Ints("stride"), attributes.stride.begin());
    std::ranges::copy(params.Ints("dilation"), attributes.dilation.begin());
    std::ranges::copy(params.Ints("padding"), attributes.padding.begin());
    return {ExpectedFrom(
        param,
        reference::Conv3dBackpropFilter(inputs[0], inputs[1], params.Ints("weight"), attributes),
        FilterFormula(inputs, param.outputs[0].shape, WindowOf(param.params)))};
  }

  // The ways to get the window wrong.
  [[nodiscard]] std::vector<Hypothesis> Hypotheses(const LaunchParam& param,
                                                   const std::vector<Tensor>& inputs,
                                                   size_t /*output*/) const override {
    return WindowHypotheses(WindowOf(param.params),
                            [inputs, dw = param.outputs[0].shape](const Window& window) {
                              return FilterFormula(inputs, dw, window);
                            });
  }
};

TILEBENCH_REGISTER_OPERATION(Conv3dOperation);

}  // namespace
}  // namespace tilebench::conv3d
