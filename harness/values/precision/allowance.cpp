#include "tilebench/values/precision/allowance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tilebench/values/precision/detail/vendor_standards.h"
#include "tilebench/values/precision/numbers.h"
#include "tilebench/values/precision/terms.h"

namespace tilebench::precision {
namespace {

bool SameBytes(const Tensor& a, const Tensor& b, Share block) {
  const int64_t bytes = SizeOf(a.dtype());
  return std::memcmp(a.data() + block.begin * bytes, b.data() + block.begin * bytes,
                     block.size() * bytes) == 0;
}

double SumWithoutPadding(const Formula& formula, int64_t element, const Terms& terms) {
  const TermWalk walk = formula.walk(element);
  const std::vector<int64_t> left = OperandIndices(walk, &TermOffset::left);
  const std::vector<int64_t> right = OperandIndices(walk, &TermOffset::right);
  double sum = 0;
  for (int64_t i = 0; i < terms.size(); ++i) sum += left[i] >= 0 && right[i] >= 0 ? terms[i] : 0;
  return sum;
}

// None under the derived standard.
std::optional<Tolerance> ToleranceOf(const Criteria& criteria, const Expected& expected,
                                     DType dtype) {
  if (criteria.tolerance || criteria.standard == Standard::kDerived) return criteria.tolerance;
  if (criteria.standard == Standard::kExact) return Tolerance{};
  // The vendor lets a float that is quantised to an integer be off by one.
  if (!IsFloat(dtype)) return Tolerance{.atol = IsFloat(expected.accumulator) ? 1.0 : 0.0};
  return ElementTolerance(criteria.standard, expected, dtype);
}

}  // namespace

Allowance::Allowance(const Tensor& actual, const Expected& expected, const Criteria& criteria)
    : expected_(expected),
      dtype_(actual.dtype()),
      magnitudes_(expected),
      tolerance_(ToleranceOf(criteria, expected, dtype_)) {
  if (expected.black_box && (!tolerance_ || tolerance_->atol_follows_data)) {
    data_bound_.emplace(actual, expected,
                        std::min(actual.size(), criteria.valid_elements.value_or(actual.size())));
  } else if (!tolerance_) {
    bound_.emplace(expected);
  }
}

Allowance::Allowance(const Expected& expected, DType dtype, const Tolerance& tolerance)
    : expected_(expected), dtype_(dtype), magnitudes_(expected), tolerance_(tolerance) {}

double Allowance::MarginAt(double truth, double magnitude) const {
  if (!std::isfinite(truth)) return 0;
  if (bound_) return bound_->Error(truth, magnitude);
  if (!tolerance_) return data_bound_ ? data_bound_->Error(truth, magnitude) : 0;
  const double by_data = data_bound_ ? data_bound_->WidestError(truth, magnitude) : HUGE_VAL;
  return std::min(tolerance_->atol, by_data) + tolerance_->rtol * std::abs(truth);
}

std::string Allowance::Rule() const {
  if (!tolerance_) return data_bound_ ? data_bound_->Rule() : "within the error bound";
  if (tolerance_->rtol == 0 && tolerance_->atol == 0) return "exact";
  return fmt::format("within rtol {:.3g}, atol {:.3g}{}", tolerance_->rtol, tolerance_->atol,
                     data_bound_ ? " or less for small values" : "");
}

double Allowance::Margin(int64_t index, double truth) const {
  return MarginAt(truth, Magnitude(index));
}

bool Allowance::Within(double actual, double truth, double margin, Rounding mode) const {
  if (std::isnan(actual) || std::isnan(truth)) return Same(actual, RoundTo(truth, dtype_));
  if (std::abs(actual - truth) <= margin) return true;
  if (!bound_) {
    // An error that is allowed may take a value past the end of the type's range.
    const bool overflows = data_bound_ && std::isinf(actual) &&
                           actual == RoundTo(truth + std::copysign(margin, truth), dtype_, mode);
    return overflows || actual == RoundTo(truth, dtype_, mode);
  }
  if (actual >= RoundTo(truth - margin, dtype_, mode) &&
      actual <= RoundTo(truth + margin, dtype_, mode)) {
    return true;
  }
  // A lone product is rounded to the accumulator first, and then again.
  return IsFloat(expected_.accumulator) && SizeOf(expected_.accumulator) >= SizeOf(dtype_) &&
         !expected_.magnitude.empty() &&
         actual == RoundTo(RoundTo(truth, expected_.accumulator), dtype_, mode);
}

bool Allowance::HasExtremeOperands() const {
  std::call_once(operands_read_, [this] {
    const int bits = expected_.operand_fraction_bits;
    for (const Tensor& operand : expected_.formula.operands) {
      // On this thread alone, since the others may all be waiting here.
      Extremes extremes;
      BlockBuffer buffer;
      for (int64_t at = 0; at < operand.size(); at += kBlockElements) {
        const auto values =
            ReadBlock(operand, {at, std::min(at + kBlockElements, operand.size())}, buffer);
        extremes.Merge(FindExtremes(values, values));
      }
      has_extreme_operands_ |=
          !extremes.all_finite ||
          (bits > 0 && std::isinf(RoundTo(extremes.magnitude, Hf32Format(bits))));
    }
  });
  return has_extreme_operands_;
}

// A sound kernel and the reference can disagree on what is finite. Partial sums may overflow, an
// operand may round up to infinity, and padding may be skipped or be a zero that meets an infinity.
bool Allowance::AdmitsNonFinite(int64_t index, double actual, double truth) const {
  const bool from_non_finite =
      IsFloat(dtype_) ? !std::isfinite(actual)
                      : actual == 0 || actual == Lowest(dtype_) || actual == Highest(dtype_);
  if (expected_.magnitude.empty() || (!from_non_finite && !std::isnan(truth))) return false;
  const auto overflows = [&](double sum) {
    return from_non_finite && bound_ && !std::isnan(sum) &&
           bound_->MayOverflow(sum, Magnitude(index));
  };
  if (overflows(truth)) return true;
  if (!expected_.formula.defined() || !HasExtremeOperands()) return false;

  Terms padded = TermsOf(expected_.formula, index);
  if (const int bits = expected_.operand_fraction_bits; bits > 0) {
    padded = padded.Rounded(Hf32Format(bits));
  }
  return std::ranges::any_of(
      std::array{padded.Sum(), SumWithoutPadding(expected_.formula, index, padded)},
      [&](double sum) {
        return Within(actual, sum, Margin(index, sum), expected_.rounding) || overflows(sum);
      });
}

bool Allowance::AdmitsOutsideMargin(int64_t index, double actual, double truth) const {
  return AdmitsNonFinite(index, actual, truth) ||
         (data_bound_ && !tolerance_ && data_bound_->AdmitsOtherSide(index, actual));
}

bool Allowance::Admits(int64_t index, double actual, double truth) const {
  return Within(actual, truth, Margin(index, truth), expected_.rounding) ||
         AdmitsOutsideMargin(index, actual, truth);
}

bool Allowance::WellInsideBound(Share block, std::span<const double> actual,
                                std::span<const double> truth) const {
  const double share = bound_ ? bound_->LeastShare() : 0;
  if (share == 0) return false;
  BlockBuffer magnitudes;
  magnitudes_.Fill(block, magnitudes.data());
  return AllWithin(actual, truth, share, magnitudes.data());
}

int64_t Allowance::MarkBad(const Tensor& output, Share block, std::span<const double> actual,
                           std::span<const double> truth, uint8_t* bad) const {
  std::fill_n(bad, block.size(), 0);
  const bool same_type = expected_.values.dtype() == dtype_;
  if (same_type && SameBytes(output, expected_.values, block) &&
      FindExtremes(actual, truth).all_finite) {  // or both may hold poison
    return 0;
  }
  if (!same_type && WellInsideBound(block, actual, truth)) return 0;

  // A correctly rounded element needs no margin, and in a narrow type nearly all are.
  const bool rounds_to_nearest = !same_type && expected_.rounding == Rounding::kNearestEven;
  BlockBuffer nearest;
  if (rounds_to_nearest) {
    const std::byte* written = output.data() + block.begin * SizeOf(dtype_);
    BlockBuffer stored;
    FromDoubles(truth.data(), block.size(), dtype_, stored.data());
    if (std::memcmp(stored.data(), written, block.size() * SizeOf(dtype_)) == 0) return 0;
    ToDoubles(dtype_, stored.data(), block.size(), nearest.data());
  }

  BlockBuffer magnitudes;
  magnitudes_.Fill(block, magnitudes.data());
  int64_t count = 0;
  for (int64_t i = 0; i < block.size(); ++i) {
    if (rounds_to_nearest && actual[i] == nearest[i]) continue;
    const int64_t index = block.begin + i;
    const double margin = MarginAt(truth[i], data_bound_ ? Magnitude(index) : magnitudes[i]);
    bool admitted = std::abs(actual[i] - truth[i]) <= margin;
    if (same_type && !IsFloat(dtype_) && margin == 0) {
      admitted = SameBytes(output, expected_.values, {index, index + 1}) ||  // a double drops bits
                 AdmitsOutsideMargin(index, actual[i], truth[i]);
    } else if (!admitted && !(std::isnan(actual[i]) && LooksUnwritten(output, index, truth[i]))) {
      admitted = Within(actual[i], truth[i], margin, expected_.rounding) ||
                 AdmitsOutsideMargin(index, actual[i], truth[i]);
    }
    bad[i] = admitted ? 0 : 1;
    count += bad[i];
  }
  return count;
}

void Tally::AddBad(const Tensor& output, int64_t index) {
  if (bad++ == 0) first_bad = index;
  // In an integer type poison is an ordinary value, such as -1. Only the trace can tell them apart.
  if (IsFloat(output.dtype()) && IsPoison(output, index)) {
    ++unwritten;
  } else if (!std::isfinite(output.At(index))) {
    ++not_finite;
  }
}

void Tally::Merge(const Tally& later) {
  extremes.Merge(later.extremes);
  if (bad == 0) first_bad = later.first_bad;
  bad += later.bad;
  not_finite += later.not_finite;
  unwritten += later.unwritten;
}

Tally TallyBad(const Tensor& actual, const Tensor& truth, int64_t count, const Allowance& allowance,
               uint8_t* mask) {
  return ReduceBlocks<Tally>(count, [&](Tally& tally, Share block) {
    BlockBuffer actual_buffer;
    BlockBuffer truth_buffer;
    std::array<uint8_t, kBlockElements> flag_buffer;
    const std::span<const double> values = ReadBlock(actual, block, actual_buffer);
    const std::span<const double> wanted = ReadBlock(truth, block, truth_buffer);
    uint8_t* flags = mask != nullptr ? mask + block.begin : flag_buffer.data();
    tally.extremes.Merge(FindExtremes(values, wanted));
    if (allowance.MarkBad(actual, block, values, wanted, flags) == 0) return;
    for (int64_t i = 0; i < block.size(); ++i) {
      if (flags[i] != 0) tally.AddBad(actual, block.begin + i);
    }
  });
}

}  // namespace tilebench::precision
