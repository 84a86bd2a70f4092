#include "tilebench/values/diagnosis/detail/slicings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "tilebench/base/arithmetic.h"
#include "tilebench/values/diagnosis/detail/candidates.h"

namespace tilebench::diagnosis {
namespace {

// Slices are numbered row-major over the axes whose bits are in `set`.
Slicing ByAxesOfSum(const Formula& formula, const Shape& shape, unsigned set) {
  Slicing slicing{.count = 1};
  TermWalk numbering(shape.size());
  for (int axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    const bool cuts = (set >> axis & 1) != 0;
    for (int64_t position = 0; position < shape[axis]; ++position) {
      numbering[axis].push_back({cuts ? position * slicing.count : 0});
    }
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

Slicing ByAxisOfOperand(const OutputSample& sample, int which, size_t axis) {
  const Tensor& operand = sample.formula().operands[which];
  const Shape& shape = operand.shape();
  const int64_t stride = ElementCount(Shape(shape.begin() + axis + 1, shape.end()));
  return {fmt::format("axis {} of {}", axis, sample.OperandName(which)), shape[axis],
          [&sample, which, stride, count = shape[axis], size = operand.size()](const Probe& probe) {
            const std::vector<int64_t> indices =
                precision::OperandIndices(sample.formula().walk(probe.index),
                                          which == 0 ? &TermOffset::left : &TermOffset::right);
            std::vector<double> sums(count);
            // Neighbouring terms mostly share a slice, so one division serves a run of them.
            for (int64_t i = 0; i < probe.terms.size();) {
              if (indices[i] < 0 || indices[i] >= size) {
                ++i;
                continue;
              }
              const int64_t run = indices[i] / stride;
              double sum = 0;
              do {
                sum += probe.terms[i++];
              } while (i < probe.terms.size() && indices[i] >= run * stride &&
                       indices[i] < (run + 1) * stride);
              sums[run % count] += sum;
            }
            return sums;
          }};
}

// Joins the slices of `fine`: slice i goes to i / step % count.
Slicing Regrouped(const Slicing& fine, std::string name, int64_t step, int64_t count) {
  return {std::move(name), count, [sums_of = fine.sums, step, count](const Probe& probe) {
            const std::vector<double> parts = sums_of(probe);
            std::vector<double> sums(count);
            for (int64_t i = 0; i < std::ssize(parts); ++i) sums[i / step % count] += parts[i];
            return sums;
          }};
}

// Kernels tile the innermost axes of a sum: as few of them as make a run worth tiling.
void AddTilings(const Formula& formula, const Shape& shape, std::vector<Slicing>& slicings) {
  constexpr int64_t kShortestRun = 64;
  constexpr int64_t kShortestTile = 16;
  constexpr int64_t kLongestTile = 512;
  constexpr int64_t kMostTiles = 80;  // any set of these can still be solved for
  if (ElementCount(shape) > kMostTermsToTryAllTiles) return;
  unsigned set = 0;
  int64_t length = 1;
  for (int axis = std::ssize(shape) - 1; axis >= 0 && length < kShortestRun; --axis) {
    if (shape[axis] > 1) set |= 1U << axis;
    length *= shape[axis];
  }
  const Slicing run = ByAxesOfSum(formula, shape, set);
  const std::string name = std::has_single_bit(set) ? run.name : "(" + run.name + ")";
  // Of those that fit equally well the first is named, so the shortest period and the longest tile.
  for (int64_t tile = kShortestTile; tile <= kLongestTile && tile < length; tile *= 2) {
    slicings.push_back(Regrouped(run, fmt::format("{} mod {}", name, tile), 1, tile));
  }
  for (int64_t tile = kLongestTile; tile >= kShortestTile; tile /= 2) {
    if (const int64_t tiles = CeilDiv(length, tile); tiles > 1 && tiles <= kMostTiles) {
      slicings.push_back(Regrouped(run, fmt::format("{} / {}", name, tile), tile, tiles));
    }
  }
}

}  // namespace

std::vector<Slicing> SlicingsOf(const OutputSample& sample) {
  const Formula& formula = sample.formula();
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
  if (formula.kind == Formula::Kind::kProducts && shape.size() > 1) {
    for (const int which : {0, 1}) {
      for (size_t axis = 0; axis < formula.operands[which].shape().size(); ++axis) {
        if (formula.operands[which].shape()[axis] > 1) {
          slicings.push_back(ByAxisOfOperand(sample, which, axis));
        }
      }
    }
  }
  AddTilings(formula, shape, slicings);
  return slicings;
}

}  // namespace tilebench::diagnosis
