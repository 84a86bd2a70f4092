#include "tilebench/precision/verdict.h"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "tilebench/precision/detail/vendor_standards.h"
#include "tilebench/precision/numbers.h"
#include "tilebench/precision/percent.h"

namespace tilebench {
namespace precision {
namespace {

// Why a pass would prove little, judging by a sample; empty if it would not.
std::string CaveatFor(const Expected& expected, DType dtype, int64_t count,
                      const Allowance& allowance) {
  if (count == 0) return "the output has no elements";
  const std::vector<int64_t> sample = SampleIndices(count, 2048);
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
  if (zeros >= 0.95 * size)
    return fmt::format("{} of the expected values are zero", Percent(zeros / size));
  if (non_finite >= 0.5 * size)
    return fmt::format("{} of the expected values are infinite or NaN in {}",
                       Percent(non_finite / size), Name(dtype));
  if (blind >= 0.5 * (size - zeros))
    return fmt::format("the error allowed is over half the value in {} of the elements",
                       Percent(blind / size));
  if (repeats == size && count > 8)
    return "the expected values are all equal, so a misplaced one would not show";
  return "";
}

// An element, with every digit if it is a whole number.
std::string Spelled(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::kInt64) return std::to_string(tensor.elements<int64_t>()[index]);
  if (tensor.dtype() == DType::kUint64) return std::to_string(tensor.elements<uint64_t>()[index]);
  const double value = tensor.At(index);
  return fmt::format("{:.{}g}", value, value == std::trunc(value) ? 10 : 9);
}

Ruling RuleByElements(const Tensor& actual, const Expected& expected, int64_t count,
                      const Allowance& allowance, double max_bad_fraction, std::string_view rule) {
  const Tally tally = TallyBad(actual, expected.values, count, allowance);
  // In an integer type, poison is also an ordinary value, which a tolerance may forgive.
  const bool unwritten = tally.unwritten > 0 && IsFloat(actual.dtype());
  return {tally.bad <= max_bad_fraction * count && !unwritten, tally,
          tally.bad == 0 ? fmt::format("all {} elements are {}", count, rule)
                         : fmt::format("{} of {} elements are not {}", tally.bad, count, rule)};
}

Ruling Rule(const Tensor& actual, const Expected& expected, int64_t count, const Criteria& criteria,
            const Allowance& allowance) {
  if (const auto& tolerance = criteria.tolerance) {
    return RuleByElements(
        actual, expected, count, allowance, tolerance->max_bad_fraction,
        fmt::format("within rtol {:.3g}, atol {:.3g}", tolerance->rtol, tolerance->atol));
  }
  if (criteria.standard == Standard::kDerived)
    return RuleByElements(actual, expected, count, allowance, 0, "within the error bound");
  if (criteria.standard == Standard::kExact)
    return RuleByElements(actual, expected, count, allowance, 0, "exact");
  if (!IsFloat(actual.dtype())) {
    return RuleByElements(actual, expected, count, allowance, 0,
                          IsFloat(expected.accumulator) ? "within 1" : "exact");
  }
  if (criteria.standard == Standard::kSingle) return RuleSingle(actual, expected, count);
  if (criteria.standard == Standard::kMixed) return RuleMixed(actual, expected, count);
  return RuleDual(actual, expected, count, criteria);
}

Allowance AllowanceFor(const Expected& expected, DType dtype, const Criteria& criteria) {
  if (criteria.tolerance) return {expected, dtype, *criteria.tolerance};
  if (criteria.standard == Standard::kDerived) return {expected, dtype};
  if (criteria.standard == Standard::kExact) return {expected, dtype, Tolerance{}};
  // The vendor lets a float that is quantised to an integer be off by one.
  if (!IsFloat(dtype))
    return {expected, dtype, Tolerance{.atol = IsFloat(expected.accumulator) ? 1.0 : 0.0}};
  return {expected, dtype, ElementTolerance(criteria.standard, expected, dtype)};
}

}  // namespace
}  // namespace precision

Verdict Judge(const Tensor& actual, const Expected& expected, const Criteria& criteria) {
  const int64_t count = std::min(actual.size(), criteria.valid_elements.value_or(actual.size()));
  if (expected.values.size() < count)
    throw std::invalid_argument("the reference is shorter than the output");
  const precision::Allowance allowance =
      precision::AllowanceFor(expected, actual.dtype(), criteria);
  const auto [passed, tally, reason] =
      precision::Rule(actual, expected, count, criteria, allowance);

  Verdict verdict = {
      .passed = passed,
      .standard = criteria.tolerance ? "tolerance" : std::string(Name(criteria.standard)),
      .error = tally.extremes.error / (tally.extremes.magnitude > 0 ? tally.extremes.magnitude : 1),
      .elements = count,
      .bad = tally.bad,
      .unwritten = tally.unwritten,
      .first_bad = tally.first_bad};
  verdict.message = fmt::format("{}: {}", verdict.standard, reason);
  if (tally.unwritten > 0) {
    verdict.message +=
        fmt::format("; {} were never written, or come from memory that was not", tally.unwritten);
  }
  if (passed) {
    verdict.caveat = precision::CaveatFor(expected, actual.dtype(), count, allowance);
  } else if (tally.bad > 0) {
    verdict.message += fmt::format("; the first is {} = {}, expected {}",
                                   FormatShape(Unravel(tally.first_bad, actual.shape())),
                                   precision::Spelled(actual, tally.first_bad),
                                   precision::Spelled(expected.values, tally.first_bad));
  }
  return verdict;
}

}  // namespace tilebench
