#include "tilebench/values/precision/terms.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "tilebench/values/precision/detail/blocks.h"

namespace tilebench::precision {
namespace {

template <typename Bits>
void GatherBits(const Tensor& operand, std::span<const int64_t> indices, double* values) {
  const std::span<const Bits> elements = operand.elements<const Bits>();
  std::array<Bits, kBlockElements> bits;
  for (size_t at = 0; at < indices.size(); at += kBlockElements) {
    const size_t count = std::min<size_t>(kBlockElements, indices.size() - at);
    for (size_t i = 0; i < count; ++i) {
      const auto index = static_cast<size_t>(indices[at + i]);
      bits[i] = index < elements.size() ? elements[index] : 0;
    }
    ToDoubles(operand.dtype(), bits.data(), count, values + at);
  }
}

std::vector<double> GatherOperand(const Formula& formula, int which, std::vector<int64_t> indices,
                                  const Misread& misread) {
  const Tensor& operand = formula.operands[which];
  if (misread.operand == which) {
    for (int64_t& index : indices) {
      if (index >= 0 && index < operand.size()) index = misread.source(index);
    }
  }
  std::vector<double> values(indices.size());
  switch (SizeOf(operand.dtype())) {
    case 1:
      GatherBits<uint8_t>(operand, indices, values.data());
      break;
    case 2:
      GatherBits<uint16_t>(operand, indices, values.data());
      break;
    case 4:
      GatherBits<uint32_t>(operand, indices, values.data());
      break;
    default:
      GatherBits<uint64_t>(operand, indices, values.data());
  }
  return values;
}

Terms TermsAlong(const Formula& formula, const TermWalk& walk, const Misread& misread) {
  if (formula.kind == Formula::Kind::kProducts) {
    return {GatherOperand(formula, 0, OperandIndices(walk, &TermOffset::left), misread),
            GatherOperand(formula, 1, OperandIndices(walk, &TermOffset::right), misread)};
  }
  Terms terms;
  for (int j = 0; j < std::ssize(walk[0]); ++j) {
    terms.left.push_back(GatherOperand(formula, j, {walk[0][j].left}, misread)[0]);
    terms.right.push_back(1);
  }
  return terms;
}

// Cuts the walk along `axis`, and then along later ones, until each piece has few terms.
void AddTotals(const Formula& formula, TermWalk walk, size_t axis, const Misread& misread,
               TermTotals& totals) {
  constexpr int64_t kMostTermsHeld = 8192;
  int64_t count = 1;
  for (const std::vector<TermOffset>& positions : walk) count *= std::ssize(positions);
  if (count > kMostTermsHeld && axis + 1 < walk.size()) {
    const std::vector<TermOffset> positions = walk[axis];
    const int64_t step = std::max<int64_t>(kMostTermsHeld / (count / std::ssize(positions)), 1);
    for (int64_t at = 0; at < std::ssize(positions); at += step) {
      walk[axis].assign(positions.begin() + at,
                        positions.begin() + std::min(at + step, std::ssize(positions)));
      AddTotals(formula, walk, axis + 1, misread, totals);
    }
    return;
  }
  const Terms terms = TermsAlong(formula, walk, misread);
  auto [sum, magnitude] = totals;
  for (int64_t i = 0; i < terms.size(); ++i) {
    sum += terms[i];
    magnitude += std::abs(terms[i]);
  }
  totals = {sum, magnitude};
}

}  // namespace

std::vector<int64_t> OperandIndices(const TermWalk& walk, int64_t TermOffset::*side) {
  std::vector<int64_t> indices = {0};
  for (const std::vector<TermOffset>& axis : walk) {
    std::vector<int64_t> finer(indices.size() * axis.size());
    auto next = finer.begin();
    for (const int64_t outer : indices) {
      for (const TermOffset& position : axis) *next++ = outer + position.*side;
    }
    indices = std::move(finer);
  }
  return indices;
}

double Terms::Magnitude() const {
  double magnitude = 0;
  for (int64_t i = 0; i < size(); ++i) magnitude += std::abs((*this)[i]);
  return magnitude;
}

double Terms::Sum() const {
  double sum = 0;
  for (int64_t i = 0; i < size(); ++i) sum += (*this)[i];
  return sum;
}

Terms Terms::Rounded(FloatFormat format, Rounding mode) const {
  Terms rounded = *this;
  for (double& value : rounded.left) value = RoundTo(value, format, mode);
  for (double& value : rounded.right) value = RoundTo(value, format, mode);
  return rounded;
}

Terms TermsOf(const Formula& formula, int64_t element) {
  return TermsAlong(formula, formula.walk(element), {});
}

TermTotals TotalsOf(const Formula& formula, int64_t element, const Misread& misread) {
  TermTotals totals;
  AddTotals(formula, formula.walk(element), 0, misread, totals);
  return totals;
}

Shape SumShape(const Formula& formula) {
  Shape shape;
  for (const std::vector<TermOffset>& axis : formula.walk(0)) shape.push_back(std::ssize(axis));
  return shape;
}

double RunningSum(const Terms& terms, DType accumulator, int64_t block) {
  double sum = 0;
  for (int64_t begin = 0; begin < terms.size(); begin += block) {
    double part = 0;
    for (int64_t i = begin; i < std::min(begin + block, terms.size()); ++i) part += terms[i];
    sum = RoundTo(sum + part, accumulator);
  }
  return sum;
}

}  // namespace tilebench::precision
