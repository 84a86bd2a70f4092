#include "tilebench/values/precision/detail/vendor_standards.h"

#include <fmt/format.h>

#include <stdexcept>

#include "tilebench/base/parallel.h"
#include "tilebench/values/precision/detail/blocks.h"
#include "tilebench/values/precision/detail/sum_bound.h"
#include "tilebench/values/precision/expected.h"
#include "tilebench/values/precision/metrics.h"
#include "tilebench/values/precision/numbers.h"
#include "tilebench/values/precision/terms.h"

namespace tilebench::precision {
namespace {

VendorLimits LimitsFor(const Expected& expected, DType dtype) {
  return LimitsOf(dtype, expected.operand_fraction_bits > 0);
}

// The vendor's three metrics, over some finite elements.
struct ErrorSums {
  int64_t count = 0;
  double relative = 0;
  double mare = 0;
  double squares = 0;

  void Add(double actual, double truth) {
    const double error = RelativeError(actual, truth);
    ++count;
    relative += error;
    mare = std::max(mare, error);
    squares += (actual - truth) * (actual - truth);
  }
  void Merge(const ErrorSums& other) {
    count += other.count;
    relative += other.relative;
    mare = std::max(mare, other.mare);
    squares += other.squares;
  }
  [[nodiscard]] double mere() const { return count > 0 ? relative / count : 0; }
  [[nodiscard]] double rmse() const { return count > 0 ? std::sqrt(squares / count) : 0; }
};

// What the single and the mixed standard need beyond their rule for one element.
struct WholeOutput {
  ErrorSums sums;
  int64_t past_cap = 0;  // a wrong infinity or NaN is past any cap

  void Merge(const WholeOutput& other) {
    sums.Merge(other.sums);
    past_cap += other.past_cap;
  }
};

WholeOutput MeasureWhole(const Tensor& actual, const Expected& expected, int64_t count,
                         const Allowance& allowance) {
  const double cap = LimitsFor(expected, actual.dtype()).cap;
  return ReduceBlocks<WholeOutput>(count, [&](WholeOutput& total, Share block) {
    BlockBuffer buffers[2];
    const auto values = ReadBlock(actual, block, buffers[0]);
    const auto truth = ReadBlock(expected.values, block, buffers[1]);
    for (int64_t i = 0; i < block.size(); ++i) {
      const double error = std::abs(values[i] - truth[i]);
      if (std::isfinite(error)) {
        total.sums.Add(values[i], truth[i]);
        if (error > cap && error > kMixedCapUlps * Ulp(truth[i], actual.dtype())) ++total.past_cap;
      } else if (!allowance.Admits(block.begin + i, values[i], truth[i])) {
        ++total.past_cap;
      }
    }
  });
}

// The dual benchmark's second opinion, for when the user has none.
struct TrustedResult {
  Tensor values;       // in the output's type
  std::string origin;  // what it is, for the verdict
};

double PlainLoop(const Expected& expected, int64_t element) {
  Terms terms = TermsOf(expected.formula, element);
  if (expected.operand_fraction_bits > 0) {
    terms = terms.Rounded(Hf32Format(expected.operand_fraction_bits));
  }
  return RunningSum(terms, expected.accumulator);
}

// A reference function's float32 run, or else a plain loop over each element's terms in the
// accumulator's type. If that is too much work, the loop is run for a sample, and the other
// elements take its errors, scaled to their size. Without a formula, it is the correctly rounded
// reference.
TrustedResult DeriveTrusted(const Expected& expected, DType dtype) {
  if (expected.black_box && expected.black_box->float32_run.defined()) {
    return {expected.black_box->float32_run.As(dtype), "the reference's float32 run"};
  }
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

// The output and the trusted result, side by side.
struct DualSums {
  Tally wrong_non_finite;
  ErrorSums of_actual;
  ErrorSums of_trusted;
  int64_t small_of_actual = 0;
  int64_t small_of_trusted = 0;

  void Merge(const DualSums& other) {
    wrong_non_finite.Merge(other.wrong_non_finite);
    of_actual.Merge(other.of_actual);
    of_trusted.Merge(other.of_trusted);
    small_of_actual += other.small_of_actual;
    small_of_trusted += other.small_of_trusted;
  }
};

DualSums MeasureDual(const Tensor& actual, const Expected& expected, const Tensor& trusted,
                     int64_t count) {
  const VendorLimits limits = LimitsFor(expected, actual.dtype());
  return ReduceBlocks<DualSums>(count, [&](DualSums& total, Share block) {
    BlockBuffer buffers[3];
    const auto values = ReadBlock(actual, block, buffers[0]);
    const auto truths = ReadBlock(expected.values, block, buffers[1]);
    const auto others = ReadBlock(trusted, block, buffers[2]);
    total.wrong_non_finite.extremes.Merge(FindExtremes(values, truths));
    for (int64_t i = 0; i < block.size(); ++i) {
      const auto [value, truth, other] = std::array{values[i], truths[i], others[i]};
      if (!std::isfinite(value) || !std::isfinite(truth)) {
        const bool right = Same(value, other) || Same(value, RoundTo(truth, actual.dtype()));
        if (!right || LooksUnwritten(actual, block.begin + i, truth)) {
          total.wrong_non_finite.AddBad(actual, block.begin + i);
        }
      } else if (std::abs(truth) < limits.small_value) {
        total.small_of_actual += std::abs(value - truth) > limits.small_error;
        total.small_of_trusted += std::abs(other - truth) > limits.small_error;
      } else {
        total.of_actual.Add(value, truth);
        if (std::isfinite(other)) total.of_trusted.Add(other, truth);
      }
    }
  });
}

}  // namespace

Tolerance ElementTolerance(Standard standard, const Expected& expected, DType dtype) {
  const VendorLimits limits = LimitsFor(expected, dtype);
  if (standard == Standard::kMixed) return {limits.rtol, limits.atol, kMixedBadFraction};
  if (standard == Standard::kSingle) {
    return {10 * limits.threshold, 10 * limits.threshold * kRelativeErrorGuard};
  }
  return {.atol = limits.small_error};
}

Outcome JudgeSingle(const Tensor& actual, const Expected& expected, int64_t count) {
  const double threshold = LimitsFor(expected, actual.dtype()).threshold;
  const Allowance allowance(expected, actual.dtype(),
                            ElementTolerance(Standard::kSingle, expected, actual.dtype()));
  const Tally tally = TallyBad(actual, expected.values, count, allowance);
  const ErrorSums sums = MeasureWhole(actual, expected, count, allowance).sums;
  std::string reason = fmt::format("MERE {:.3g} (limit {:.3g}), MARE {:.3g} (limit {:.3g})",
                                   sums.mere(), threshold, sums.mare, 10 * threshold);
  if (tally.bad > 0) {
    reason += fmt::format("; {} of {} elements are past the limit", tally.bad, count);
  }
  return {tally.bad == 0 && sums.mere() < threshold && sums.mare < 10 * threshold, tally, reason};
}

Outcome JudgeMixed(const Tensor& actual, const Expected& expected, int64_t count) {
  const Tolerance tolerance = ElementTolerance(Standard::kMixed, expected, actual.dtype());
  const Allowance allowance(expected, actual.dtype(), tolerance);
  const Tally tally = TallyBad(actual, expected.values, count, allowance);
  const int64_t past_cap = MeasureWhole(actual, expected, count, allowance).past_cap;
  return {tally.bad <= tolerance.max_bad_fraction * count && past_cap == 0 && tally.unwritten == 0,
          tally,
          fmt::format("{} of {} elements are outside rtol {:.3g}, atol {:.3g} (limit {}); {} past "
                      "the cap of {:g} or {:g} ULP",
                      tally.bad, count, tolerance.rtol, tolerance.atol,
                      Percent(tolerance.max_bad_fraction), past_cap,
                      LimitsFor(expected, actual.dtype()).cap, kMixedCapUlps)};
}

Outcome JudgeDual(const Tensor& actual, const Expected& expected, int64_t count,
                  const Criteria& criteria) {
  constexpr double kSmallLimit = 2;
  struct Level {
    double mare;
    double mere_and_rmse;
  };
  constexpr Level kLevels[] = {{10, 2}, {5, 1.5}, {2, 1.2}};
  const Level level =
      kLevels[static_cast<int>(criteria.standard) - static_cast<int>(Standard::kDualL0)];

  const TrustedResult trusted = criteria.trusted.defined()
                                    ? TrustedResult{criteria.trusted, "the given result"}
                                    : DeriveTrusted(expected, actual.dtype());
  if (trusted.values.size() < count) {
    throw std::invalid_argument("the trusted result is shorter than the output");
  }
  const DualSums sums = MeasureDual(actual, expected, trusted.values, count);

  // As in msprobe, a trusted result that happens to be nearly exact sets no impossible bar.
  const double floor = LimitsFor(expected, actual.dtype()).small_value;
  const double mare = sums.of_actual.mare / std::max(sums.of_trusted.mare, floor);
  const double mere = sums.of_actual.mere() / std::max(sums.of_trusted.mere(), floor);
  const double rmse = sums.of_actual.rmse() / std::max(sums.of_trusted.rmse(), floor);
  const double small =
      static_cast<double>(sums.small_of_actual) / std::max<int64_t>(sums.small_of_trusted, 1);
  std::string reason = fmt::format(
      "against {}, the ratios are MARE {:.3g} (limit {:g}), MERE {:.3g} and RMSE {:.3g} (limit "
      "{:g}), small values {:.3g} (limit {:g})",
      trusted.origin, mare, level.mare, mere, rmse, level.mere_and_rmse, small, kSmallLimit);
  const Tally& tally = sums.wrong_non_finite;
  if (tally.bad > 0) reason += fmt::format("; {} elements break the INF/NaN rule", tally.bad);
  return {tally.bad == 0 && mare <= level.mare && std::max(mere, rmse) <= level.mere_and_rmse &&
              small <= kSmallLimit,
          tally, reason};
}

}  // namespace tilebench::precision
