#include "kernels/addcustom/hypotheses.h"

#include <fmt/format.h>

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

}  // namespace

Formula FormulaOf(const LaunchParam& /*param*/, const std::vector<Tensor>& inputs) {
  return ShiftedSum(inputs[0], 0, inputs[1]);
}

std::vector<Hypothesis> HypothesesOf(const LaunchParam& param, const std::vector<Tensor>& inputs) {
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

}  // namespace tilebench::addcustom
