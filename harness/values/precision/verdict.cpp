#include "tilebench/values/precision/verdict.h"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include <algorithm>
#include <vector>
#include "tilebench/values/precision/allowance.h"
#include "tilebench/values/precision/detail/vendor_standards.h"
#include "tilebench/values/precision/metrics.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace precision {
namespace {

// An element, with every digit if it is a whole number.
std::string FormatElement(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::kInt64) return std::to_string(tensor.elements<int64_t>()[index]);
  if (tensor.dtype() == DType::kUint64) return std::to_string(tensor.elements<uint64_t>()[index]);
  const double value = tensor.At(index);
  return fmt::format("{:.{}g}", value, value == std::trunc(value) ? 10 : 9);
}

Outcome JudgeElements(const Tensor& actual, const Expected& expected, int64_t count,
                      const Allowance& allowance, double max_bad_fraction) {
  const std::string rule = allowance.Rule();
  const Tally tally = TallyBad(actual, expected.values, count, allowance);
  return {tally.bad <= max_bad_fraction * count && tally.unwritten == 0, tally,
          tally.bad == 0 ? fmt::format("all {} elements are {}", count, rule)
                         : fmt::format("{} of {} elements are not {}", tally.bad, count, rule)};
}

Outcome JudgeByCriteria(const Tensor& actual, const Expected& expected, int64_t count,
                        const Criteria& criteria, const Allowance& allowance) {
  if (criteria.tolerance || criteria.standard == Standard::kDerived ||
      criteria.standard == Standard::kExact || !IsFloat(actual.dtype())) {
    return JudgeElements(actual, expected, count, allowance,
                         criteria.tolerance.value_or(Tolerance()).max_bad_fraction);
  }
  if (criteria.standard == Standard::kSingle) return JudgeSingle(actual, expected, count);
  if (criteria.standard == Standard::kMixed) return JudgeMixed(actual, expected, count);
  return JudgeDual(actual, expected, count, criteria);
}

// The test of the test: why an output of zeros would pass, though it is wrong; empty if it would
// not. `allowance` is that of an output which passed.
std::string WhyZerosPass(const Tensor& actual, const Expected& expected, int64_t count,
                         const Criteria& criteria, const Allowance& allowance) {
  constexpr int64_t kSampled = 256;
  // Where one wrong element fails an output, a sample nearly always finds one.
  const bool one_fails = criteria.tolerance ? criteria.tolerance->max_bad_fraction == 0
                                            : criteria.standard <= Standard::kSingle;
  const auto refuses_zero = [&](int64_t index) {
    return !allowance.Admits(index, 0, expected.values.At(index));
  };
  if (one_fails && std::ranges::any_of(SampleIndices(count, kSampled), refuses_zero)) return "";

  const Tensor zeros(actual.dtype(), actual.shape());
  const Outcome outcome =
      JudgeByCriteria(zeros, expected, count, criteria, Allowance(zeros, expected, criteria));
  const Extremes& extremes = outcome.tally.extremes;
  if (!outcome.passed || extremes.magnitude == 0) return "";
  const char* cure = "use inputs that give larger values, or fewer that cancel";
  if (criteria.tolerance) {
    cure = "tighten `tolerance`, or leave it out";
  } else if (criteria.standard > Standard::kExact) {
    cure = "use the derived standard, or inputs that give larger values";
  }
  return fmt::format(
      "an output of zeros would pass too, where the largest right value is {:.3g}; {}",
      extremes.magnitude, cure);
}

// How many terms of average size fit inside the median element's margin.
int64_t TermsInsideMargin(const Expected& expected, const std::vector<int64_t>& sample,
                          const Allowance& allowance) {
  std::vector<double> shares;
  for (const int64_t index : sample) {
    const double share =
        allowance.Margin(index, expected.values.At(index)) / allowance.Magnitude(index);
    if (std::isfinite(share)) shares.push_back(std::min(share, 1.0));
  }
  return shares.empty() ? 0 : static_cast<int64_t>(MedianOf(shares) * expected.terms);
}

// Why a pass of the first `count` elements would prove little, judging by a sample; empty if it
// would not.
std::string CaveatFor(const Expected& expected, DType dtype, int64_t count,
                      const Allowance& allowance) {
  constexpr int64_t kSampled = 2048;
  constexpr double kNearlyAllZero = 0.95;
  constexpr int64_t kMostEqualByChance = 8;
  constexpr int64_t kSmallestTile = 16;  // along a sum: the depth of a fractal

  if (count == 0) return "the output has no elements";
  const std::vector<int64_t> sample = SampleIndices(count, kSampled);
  const double first = RoundTo(expected.values.At(sample[0]), dtype, expected.rounding);
  double zeros = 0;
  double non_finite = 0;
  double repeats = 0;
  double blind = 0;
  for (const int64_t index : sample) {
    const double truth = expected.values.At(index);
    const double rounded = RoundTo(truth, dtype, expected.rounding);
    zeros += rounded == 0;
    non_finite += !std::isfinite(rounded);
    repeats += rounded == first;
    blind += rounded != 0 && std::isfinite(rounded) &&
             allowance.Margin(index, truth) >= std::abs(truth) / 2;
  }
  const double size = std::ssize(sample);
  if (zeros >= kNearlyAllZero * size) {
    return fmt::format("{} of the expected values are zero", Percent(zeros / size));
  }
  if (non_finite >= size / 2) {
    return fmt::format("{} of the expected values are infinite or NaN in {}",
                       Percent(non_finite / size), Name(dtype));
  }
  if (blind >= (size - zeros) / 2) {
    return fmt::format("the error allowed is over half the value in {} of the elements{}",
                       Percent(blind / (size - zeros)), zeros > 0 ? " that are not zero" : "");
  }
  if (repeats == size && count > kMostEqualByChance) {
    return "the expected values are all equal, so a misplaced one would not show";
  }
  const int64_t hidden =
      allowance.bounds_a_sum() ? TermsInsideMargin(expected, sample, allowance) : 0;
  if (hidden >= kSmallestTile) {
    return fmt::format("the error allowed could hide the loss of {} of a sum's {} terms", hidden,
                       expected.terms);
  }
  return "";
}

}  // namespace
}  // namespace precision

Verdict Judge(const Tensor& actual, const Expected& expected, const Criteria& criteria) {
  const int64_t count = std::min(actual.size(), criteria.valid_elements.value_or(actual.size()));
  if (expected.values.size() < count) {
    throw std::invalid_argument("the reference is shorter than the output");
  }
  const precision::Allowance allowance(actual, expected, criteria);
  const auto [passed, tally, reason] =
      precision::JudgeByCriteria(actual, expected, count, criteria, allowance);

  Verdict verdict = {
      .passed = passed,
      .standard = criteria.tolerance ? "tolerance" : std::string(Name(criteria.standard)),
      .error = tally.extremes.error / (tally.extremes.magnitude > 0 ? tally.extremes.magnitude : 1),
      .elements = count,
      .bad = tally.bad,
      .unwritten = tally.unwritten,
      .first_bad = tally.first_bad,
      .not_finite = tally.not_finite};
  verdict.message = fmt::format("{}: {}", verdict.standard, reason);
  if (tally.unwritten > 0) {
    verdict.message +=
        fmt::format("; {} were never written, or come from memory that was not", tally.unwritten);
  }
  if (tally.not_finite > 0) {
    verdict.message += fmt::format("; {} are NaN or infinite", tally.not_finite);
  }
  if (passed) {
    verdict.caveat = precision::WhyZerosPass(actual, expected, count, criteria, allowance);
    verdict.zeros_pass = !verdict.caveat.empty();
    if (!verdict.zeros_pass) {
      verdict.caveat = precision::CaveatFor(expected, actual.dtype(), count, allowance);
    }
  } else if (tally.bad > 0) {
    verdict.message += fmt::format("; the first is {} = {}, expected {}",
                                   FormatShape(Unravel(tally.first_bad, actual.shape())),
                                   precision::FormatElement(actual, tally.first_bad),
                                   precision::FormatElement(expected.values, tally.first_bad));
  }
  return verdict;
}

}  // namespace tilebench
