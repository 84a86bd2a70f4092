#include "tilebench/values/precision/verdict.h"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "tilebench/values/precision/detail/caveat.h"
#include "tilebench/values/precision/detail/vendor_standards.h"

namespace tilebench {
namespace precision {
namespace {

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
  if (criteria.standard == Standard::kDerived) {
    return RuleByElements(actual, expected, count, allowance, 0, "within the error bound");
  }
  if (criteria.standard == Standard::kExact) {
    return RuleByElements(actual, expected, count, allowance, 0, "exact");
  }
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
  if (!IsFloat(dtype)) {
    return {expected, dtype, Tolerance{.atol = IsFloat(expected.accumulator) ? 1.0 : 0.0}};
  }
  return {expected, dtype, ElementTolerance(criteria.standard, expected, dtype)};
}

}  // namespace
}  // namespace precision

Verdict Judge(const Tensor& actual, const Expected& expected, const Criteria& criteria) {
  const int64_t count = std::min(actual.size(), criteria.valid_elements.value_or(actual.size()));
  if (expected.values.size() < count) {
    throw std::invalid_argument("the reference is shorter than the output");
  }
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
