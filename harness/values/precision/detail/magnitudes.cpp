#include "tilebench/values/precision/detail/magnitudes.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace tilebench::precision {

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

}  // namespace tilebench::precision
