#include "tilebench/values/precision/detail/trusted.h"

#include <fmt/format.h>

#include <cmath>

#include "tilebench/base/parallel.h"
#include "tilebench/values/precision/detail/magnitudes.h"
#include "tilebench/values/precision/numbers.h"
#include "tilebench/values/precision/terms.h"

namespace tilebench::precision {
namespace {

double PlainLoop(const Expected& expected, int64_t element) {
  Terms terms = TermsOf(expected.formula, element);
  if (expected.operand_fraction_bits > 0) {
    terms = terms.Rounded(Hf32Format(expected.operand_fraction_bits));
  }
  return RunningSum(terms, expected.accumulator);
}

}  // namespace

TrustedResult DeriveTrusted(const Expected& expected, DType dtype) {
  const int64_t size = expected.values.size();
  Tensor trusted(dtype, expected.values.shape());
  const auto fill = [&](const auto& value_of) {
    ParallelChunks(size, 4096, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        Store(value_of(i), dtype, trusted.data() + i * SizeOf(dtype), expected.rounding);
      }
    });
  };
  if (!expected.formula.defined() || expected.magnitude.empty() || size == 0) {
    fill([&](int64_t i) { return expected.values.At(i); });
    return {trusted, "the correctly rounded reference"};
  }

  constexpr int64_t kTermBudget = int64_t{1} << 26;
  constexpr int64_t kTermsPerWalk = 64;  // what finding an element's terms costs, however few
  constexpr int64_t kFewestLoops = 256;
  const int64_t loops = std::max(kFewestLoops, kTermBudget / (expected.terms + kTermsPerWalk));
  const std::string loop = fmt::format("a plain {} loop", Name(expected.accumulator));
  if (loops >= size) {
    fill([&](int64_t i) { return PlainLoop(expected, i); });
    return {trusted, loop};
  }

  const Magnitudes sizes(expected);
  const std::vector<int64_t> sample = SampleIndices(size, loops);
  std::vector<double> errors(sample.size());
  ParallelFor(std::ssize(sample), [&](int64_t i) {
    const double error =
        (PlainLoop(expected, sample[i]) - expected.values.At(sample[i])) / sizes.At(sample[i]);
    errors[i] = std::isfinite(error) ? error : 0;
  });
  fill([&](int64_t i) {
    return expected.values.At(i) + errors[Scramble(i) % errors.size()] * sizes.At(i);
  });
  return {trusted, fmt::format("the errors of {}, modelled from {} elements", loop, sample.size())};
}

}  // namespace tilebench::precision
