#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "kernels/addcustom/detail/kernels.h"
#include "kernels/common/expected.h"
#include "reference/reference.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/ops/registry.h"
#include "tilebench/values/precision/hypothesis.h"

namespace tilebench::addcustom {
namespace {

constexpr int64_t kLongestTile = 1 << 16;  // elements

// Element i is first[i + shift] + second[i]. The index wraps around, since zeros past the end would
// make a shift look like a missing operand.
Formula ShiftedSum(const Tensor& first, int64_t shift, const Tensor& second) {
  return {.kind = Formula::Kind::kOperands,
          .operands = {first, second},
          .axes = {"operand"},
          .walk = [shift, size = first.size()](int64_t element) {
            return TermWalk{{{shift == 0 ? element : (element + shift + size) % size}, {element}}};
          }};
}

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

  // z as the sum of its two operands.
  [[nodiscard]] std::vector<Expected> Reference(const LaunchParam& param,
                                                const std::vector<Tensor>& inputs) const override {
    return {ExpectedFrom(param, reference::Add(inputs[0], inputs[1]),
                         ShiftedSum(inputs[0], 0, inputs[1]))};
  }

  // An operand that is read from the wrong place, or twice.
  [[nodiscard]] std::vector<Hypothesis> Hypotheses(const LaunchParam& param,
                                                   const std::vector<Tensor>& inputs,
                                                   size_t /*output*/) const override {
    // An element, a 32-byte block or a tile, in either direction.
    std::vector<int64_t> shifts;
    for (int64_t shift = 1; shift < inputs[0].size() && shift <= kLongestTile; shift *= 2) {
      shifts.insert(shifts.end(), {shift, -shift});
    }
    std::vector<Hypothesis> hypotheses;
    for (const int which : {0, 1}) {
      const std::string& name = param.inputs[which].name;
      const Tensor& operand = inputs[which];
      const Tensor& other = inputs[1 - which];
      hypotheses.push_back(
          {Cause::kRepeatedTerms, fmt::format("{} is added to itself", name),
           "Check that each operand is copied from its own tensor into its own buffer.",
           [=] { return ShiftedSum(operand, 0, operand); }});
      for (const int64_t shift : shifts) {
        hypotheses.push_back(
            {Cause::kLayout, fmt::format("{} is read at an offset of {:+} elements", name, shift),
             "Check the offset of each tile's copy, and whether it is in bytes or elements.",
             [=] { return ShiftedSum(operand, shift, other); }});
      }
    }
    return hypotheses;
  }
};

TILEBENCH_REGISTER_OPERATION(AddCustomOperation);

}  // namespace
}  // namespace tilebench::addcustom
