#include <algorithm>

#include "kernels/addcustom/detail/kernels.h"
#include "kernels/addcustom/hypotheses.h"
#include "kernels/common/expected.h"
#include "reference/add.h"
#include "tilebench/ops/registry.h"

namespace tilebench::addcustom {
namespace {

class AddCustomOperation final : public Operation {
 public:
  AddCustomOperation() : Operation(MakeKernels()) {}

  [[nodiscard]] std::string Name() const override { return "addcustom"; }
  [[nodiscard]] std::string Summary() const override { return "z = x + y"; }
  [[nodiscard]] std::vector<ParamSpec> ParamSpecs() const override {
    return {{"shape", Shape{}, "the extents of x, y and z", /*required=*/true}};
  }

  Status InferShape(LaunchParam& param) const override {
    const Shape& shape = param.params.Ints("shape");
    if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; })) {
      return Status::Invalid("params.shape: expected extents of 0 or more, not " +
                             FormatShape(shape));
    }
    param.inputs = {{"x", param.dtype, shape}, {"y", param.dtype, shape}};
    param.outputs = {{"z", param.dtype, shape}};
    return Status::OkStatus();
  }

  [[nodiscard]] std::vector<Expected> Reference(const LaunchParam& param,
                                                const std::vector<Tensor>& inputs) const override {
    return {ExpectedFrom(param, reference::Add(inputs[0], inputs[1]), FormulaOf(param, inputs))};
  }

  [[nodiscard]] std::vector<Hypothesis> Hypotheses(const LaunchParam& param,
                                                   const std::vector<Tensor>& inputs,
                                                   size_t /*output*/) const override {
    return HypothesesOf(param, inputs);
  }
};

TILEBENCH_REGISTER_OPERATION(AddCustomOperation);

}  // namespace
}  // namespace tilebench::addcustom
