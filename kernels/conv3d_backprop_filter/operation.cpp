#include <algorithm>

#include "kernels/common/checks.h"
#include "kernels/common/expected.h"
#include "kernels/conv3d_backprop_filter/detail/geometry.h"
#include "kernels/conv3d_backprop_filter/detail/kernels.h"
#include "kernels/conv3d_backprop_filter/hypotheses.h"
#include "reference/conv3d_backprop_filter.h"
#include "tilebench/ops/registry.h"

namespace tilebench::conv3d {
namespace {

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
        FormulaOf(param, inputs))};
  }

  [[nodiscard]] std::vector<Hypothesis> Hypotheses(const LaunchParam& param,
                                                   const std::vector<Tensor>& inputs,
                                                   size_t /*output*/) const override {
    return HypothesesOf(param, inputs);
  }
};

TILEBENCH_REGISTER_OPERATION(Conv3dOperation);

}  // namespace
}  // namespace tilebench::conv3d
