#include "tilebench/values/precision/detail/sum_bound.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tilebench/values/precision/numbers.h"

namespace tilebench::precision {
namespace {

// The width of every probabilistic part of the bound. The rounding error of a random walk has the
// heaviest tail of them, and passes this with a chance below 1e-15.
constexpr double kWidth = 8;

}  // namespace

Magnitudes::Magnitudes(const Expected& expected) {
  if (expected.values.size() == 0) return;
  for (const Tensor& factor : expected.magnitude) {
    factors_.push_back(Index(factor, expected.values.shape()));
  }
}

Magnitudes::Factor Magnitudes::Index(const Tensor& factor, const Shape& output) {
  const auto divides = [](int64_t part, int64_t whole) { return part > 0 && whole % part == 0; };
  if (factor.dtype() != DType::kFloat64 || !std::ranges::equal(factor.shape(), output, divides)) {
    throw std::invalid_argument(fmt::format(
        "a factor of Expected::magnitude is {} {}, but must be float64 with extents that divide {}",
        Name(factor.dtype()), FormatShape(factor.shape()), FormatShape(output)));
  }
  std::vector<Digit> digits;
  int64_t stride = 1;
  for (int axis = std::ssize(output) - 1; axis >= 0; stride *= output[axis--]) {
    const int64_t count = factor.shape()[axis];
    if (count == 1) continue;
    const int64_t step = stride * (output[axis] / count);
    if (!digits.empty() && digits.back().step * digits.back().count == step) {
      digits.back().count *= count;  // the two axes count as one
    } else {
      digits.push_back({step, count});
    }
  }
  if (digits.empty()) digits.push_back({stride, 1});
  return {factor.elements<const double>().data(), digits};
}

const double* Magnitudes::Factor::EntryAt(int64_t element) const {
  const double* entry = entries;
  int64_t weight = 1;
  for (const auto& [step, count] : digits) {
    entry += element / step % count * weight;
    weight *= count;
  }
  return entry;
}

// Until its last digit wraps around, a factor's entries follow one another.
void Magnitudes::Factor::Multiply(Share block, double* magnitudes) const {
  const auto [step, count] = digits.front();
  for (int64_t at = block.begin; at < block.end;) {
    const double* entry = EntryAt(at);
    const int64_t wrap = std::min(block.end, RoundUp(at + 1, step * count));
    if (step == 1) {
      for (; at < wrap; ++at) *magnitudes++ *= *entry++;
      continue;
    }
    for (int64_t next = RoundUp(at + 1, step); at < wrap; next += step) {
      const double value = *entry++;
      for (const int64_t end = std::min(next, wrap); at < end; ++at) *magnitudes++ *= value;
    }
  }
}

void Magnitudes::Fill(Share block, double* magnitudes) const {
  std::fill_n(magnitudes, block.size(), factors_.empty() ? 0.0 : 1.0);
  for (const Factor& factor : factors_) factor.Multiply(block, magnitudes);
}

double Magnitudes::At(int64_t element) const {
  double magnitude = factors_.empty() ? 0 : 1;
  for (const Factor& factor : factors_) magnitude *= *factor.EntryAt(element);
  return magnitude;
}

SumBound::SumBound(const Expected& expected)
    : always_exact_(!IsFloat(expected.accumulator) || expected.magnitude.empty() ||
                    (expected.terms <= 1 && expected.operand_fraction_bits == 0)),
      terms_(std::max<int64_t>(expected.terms, 1)),
      root_terms_(std::sqrt(terms_)),
      highest_(Highest(expected.accumulator)) {
  if (always_exact_) return;
  const Formula& formula = expected.formula;
  if (formula.defined() && formula.kind == Formula::Kind::kProducts) {
    traits_ = DescribeOperands(formula.operands[0], formula.operands[1]);
  }
  if (traits_.crest > 0) wander_share_ = std::min(1.0, traits_.crest / root_terms_);
  cancelled_roundings_ =
      std::min(terms_, kWidth * root_terms_ + terms_ * std::sqrt(traits_.repetition));

  const FloatFormat format = FormatOf(expected.accumulator);
  const double least = Ulp(0, expected.accumulator);
  roundoff_ = UnitRoundoff(format.fraction_bits);
  underflow_ = terms_ * least / 2;

  const int operand_bits = expected.operand_fraction_bits;
  const bool operands_fit = traits_.quantum > 0 && traits_.significant_bits <= operand_bits + 1;
  if (operand_bits > 0 && !operands_fit) {
    const double each = UnitRoundoff(operand_bits);
    operand_roundoff_ = each * (2 + each);
  } else if (traits_.quantum >= least) {
    exact_up_to_ = std::min(traits_.quantum / roundoff_, highest_);
  }
}

SumBound::Excursions SumBound::ExcursionsOf(double result, double magnitude) const {
  const double beyond_chance = result - kWidth * magnitude / root_terms_;
  return {.wander = wander_share_ * magnitude,
          .drift = std::max(traits_.coherence * result, beyond_chance),
          .cancelled = traits_.coherence * std::max(0.0, magnitude - result) / 2};
}

double SumBound::Error(double sum, double magnitude) const {
  if (always_exact_ || magnitude <= exact_up_to_) return 0;
  const double result = std::abs(sum);
  const auto [wander, drift, cancelled] = ExcursionsOf(result, magnitude);
  const double additions = kWidth * root_terms_ * (wander + result / 2) + terms_ * drift +
                           cancelled_roundings_ * cancelled;
  const double operands = kWidth * wander / 2 + drift + 2 * cancelled;
  return roundoff_ * std::min(additions, terms_ * magnitude) +
         operand_roundoff_ * std::min(operands, magnitude) + underflow_;
}

double SumBound::LeastShare() const {
  if (always_exact_ || exact_up_to_ > 0) return 0;
  // A sum of 0 whose terms only wander, less a little for the rounding of this product.
  constexpr double kJustUnder = 1 - 0x1p-40;
  return kJustUnder * (roundoff_ * std::min(kWidth * root_terms_ * wander_share_, terms_) +
                       operand_roundoff_ * std::min(kWidth * wander_share_ / 2, 1.0));
}

bool SumBound::MayOverflow(double sum, double magnitude) const {
  if (always_exact_) return false;
  const double result = std::isfinite(sum) ? std::abs(sum) : magnitude;
  const Excursions sizes = ExcursionsOf(result, magnitude);
  const double peak = std::min(magnitude, result + kWidth * sizes.wander + sizes.cancelled);
  return peak + Error(result, magnitude) > highest_;
}

}  // namespace tilebench::precision
