#include "tilebench/diagnosis/detail/slicings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace tilebench::diagnosis {
namespace {

// Slices are numbered row-major over the axes whose bits are in `set`.
Slicing ByAxesOfSum(const Formula& formula, const Shape& shape, unsigned set) {
  Slicing slicing{.count = 1};
  TermWalk numbering(shape.size());
  for (int axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    const bool cuts = (set >> axis & 1) != 0;
    for (int64_t position = 0; position < shape[axis]; ++position)
      numbering[axis].push_back({cuts ? position * slicing.count : 0});
    if (!cuts) continue;
    slicing.count *= shape[axis];
    slicing.name = formula.axes[axis] + (slicing.name.empty() ? "" : " x ") + slicing.name;
  }
  slicing.sums = [count = slicing.count, slices = precision::OperandIndices(
                                             numbering, &TermOffset::left)](const Probe& probe) {
    std::vector<double> sums(count);
    for (int64_t i = 0; i < probe.terms.size(); ++i) sums[slices[i]] += probe.terms[i];
    return sums;
  };
  return slicing;
}

Slicing ByAxisOfOperand(const Evidence& evidence, int which, size_t axis) {
  const Tensor& operand = evidence.formula().operands[which];
  const Shape& shape = operand.shape();
  const int64_t stride = ElementCount(Shape(shape.begin() + axis + 1, shape.end()));
  return {
      fmt::format("axis {} of {}", axis, evidence.OperandName(which)), shape[axis],
      [&evidence, which, stride, count = shape[axis], size = operand.size()](const Probe& probe) {
        const std::vector<int64_t> indices =
            precision::OperandIndices(evidence.formula().walk(probe.index),
                                      which == 0 ? &TermOffset::left : &TermOffset::right);
        std::vector<double> sums(count);
        for (int64_t i = 0; i < probe.terms.size(); ++i) {
          if (indices[i] >= 0 && indices[i] < size)
            sums[indices[i] / stride % count] += probe.terms[i];
        }
        return sums;
      }};
}

}  // namespace

std::vector<Slicing> SlicingsOf(const Evidence& evidence) {
  const Formula& formula = evidence.formula();
  const Shape shape = precision::SumShape(formula);
  unsigned trivial = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) trivial |= shape[axis] == 1 ? 1U << axis : 0;
  std::vector<unsigned> sets((1U << shape.size()) - 1);
  std::iota(sets.begin(), sets.end(), 1);
  std::ranges::stable_sort(sets, {}, [](unsigned set) { return std::popcount(set); });

  std::vector<Slicing> slicings;
  for (const unsigned set : sets) {
    if ((set & trivial) == 0) slicings.push_back(ByAxesOfSum(formula, shape, set));
  }
  if (formula.kind != Formula::Kind::kProducts || shape.size() == 1) return slicings;
  for (const int which : {0, 1}) {
    for (size_t axis = 0; axis < formula.operands[which].shape().size(); ++axis) {
      if (formula.operands[which].shape()[axis] > 1)
        slicings.push_back(ByAxisOfOperand(evidence, which, axis));
    }
  }
  return slicings;
}

}  // namespace tilebench::diagnosis
