#include "tilebench/values/precision/detail/data_bound.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "tilebench/base/parallel.h"
#include "tilebench/values/precision/metrics.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::precision {
namespace {

// At most `share` of the elements may be off by more than `units`.
struct ErrorLimit {
  double units;
  double share;
};
constexpr std::array<ErrorLimit, 3> kErrorLimits = {{{16, 0}, {6, 1.0 / 200}, {2, 1.0 / 8}}};
constexpr double kWidestUnits = kErrorLimits[0].units;
constexpr double kPastLimitByChance = 2;  // elements, so that a tiny output has some slack too

constexpr double kFloat32Roundoff = 0x1p-24;
constexpr int64_t kSampledElements = 8192;

double RoundoffOf(DType dtype) {
  return IsFloat(dtype) ? UnitRoundoff(FormatOf(dtype).fraction_bits) : 0;
}

double UnitOf(DType output, DType reference, const BlackBox& box) {
  if (!IsFloat(output)) return 0;
  // Float32 kernels are chains of many steps and of approximated functions. Without a float32 run,
  // this must also cover what the function makes of their errors.
  const double steps = box.float32_run.defined() ? 32 : 128;
  const double long_sum = std::sqrt(box.longest_sum) / 2;
  return std::max({RoundoffOf(output), RoundoffOf(reference), box.inherited_error,
                   kFloat32Roundoff * std::max(steps, long_sum)});
}

// Whether the output is the truth rounded by `mode` rather than to nearest, in so many different
// values that it cannot be chance.
bool IsRoundedBy(Rounding mode, const Tensor& actual, const Tensor& truth, int64_t count) {
  constexpr size_t kFewestTelling = 32;
  constexpr double kNearlyAllMatch = 0.97;
  const std::vector<int64_t> sample = SampleIndices(count, kSampledElements / 4);
  std::set<double> telling;
  std::array<double, 2> seen{};  // where the mode makes no difference, and where it does
  std::array<double, 2> matched{};
  for (const int64_t index : sample) {
    const double value = truth.At(index);
    if (!std::isfinite(value)) continue;
    const double rounded = RoundTo(value, actual.dtype(), mode);
    const bool tells = rounded != RoundTo(value, actual.dtype());
    if (tells) telling.insert(value);
    seen[tells] += 1;
    matched[tells] += actual.At(index) == rounded;
  }
  return telling.size() >= kFewestTelling && matched[0] >= kNearlyAllMatch * seen[0] &&
         matched[1] >= kNearlyAllMatch * seen[1];
}

}  // namespace

DataBound::DataBound(const Tensor& actual, const Expected& expected, int64_t count)
    : truth_(expected.values),
      box_(expected.black_box.value()),
      dtype_(actual.dtype()),
      sizes_(truth_, dtype_, actual.shape(), count),
      unit_(UnitOf(dtype_, truth_.dtype(), box_)) {
  if (!IsFloat(dtype_)) {
    admits_other_sides_ = box_.float32_run.defined() && !TooManyCrossBoundaries(actual, count);
    return;
  }
  const DType coarser = RoundoffOf(truth_.dtype()) > RoundoffOf(dtype_) ? truth_.dtype() : dtype_;
  least_normal_ = std::ldexp(1.0, FormatOf(coarser).min_exponent);
  if (box_.float32_run.defined()) {
    unit_ *= Amplification(count);
    MeasureNoise(count);
  }
  ChooseLimit(actual, count);
  rounds_one_way_ =
      expected.rounding == Rounding::kNearestEven &&
      std::ranges::any_of(std::array{Rounding::kTrunc, Rounding::kFloor, Rounding::kCeil},
                          [&](Rounding mode) { return IsRoundedBy(mode, actual, truth_, count); });
}

// A kernel may keep intermediate values in its 16-bit type. Their rounding then moves the result
// about as far as rounding the inputs once more would, which the nudged run shows.
double DataBound::Amplification(int64_t count) const {
  constexpr double kOfPlainFunction = 0.4;  // the measure below, for a product or a sum
  constexpr double kLargestUnit = 0x1p-6;
  constexpr double kMost = 8;
  if (box_.nudged_runs.empty() || SizeOf(dtype_) > 2) return 1;
  double squares = 0;
  double measured = 0;
  for (const int64_t index : SampleIndices(count, kSampledElements)) {
    const double size =
        std::abs(truth_.At(index)) + sizes_.OfRow(index / sizes_.row_length()) + least_normal_;
    const double moved =
        std::abs(box_.nudged_runs[0].At(index) - box_.float32_run.At(index)) / (unit_ * size);
    if (!std::isfinite(moved) || moved == 0) continue;
    squares += std::pow(std::min(moved, kWidestUnits), 2);  // a step's jump is no rounding error
    measured += 1;
  }
  const double gain = std::sqrt(squares / std::max(measured, 1.0)) / kOfPlainFunction;
  return std::max(1.0, std::min({gain, kMost, kLargestUnit / unit_}));
}

void DataBound::MeasureNoise(int64_t count) {
  constexpr int64_t kSampledInRow = 64;
  // A library adds in pairs or in blocks. A plain loop errs this many times more, up to that
  // length, and by the root of the length beyond it.
  constexpr double kWorseOrder = 8;
  constexpr double kUpToTerms = 4096;
  const int64_t length = sizes_.row_length();
  const std::vector<int64_t> columns = SampleIndices(length, kSampledInRow);
  noise_.resize(sizes_.rows());
  ParallelChunks(sizes_.rows(), 256, [&](int64_t begin, int64_t end) {
    std::vector<double> errors;
    for (int64_t row = begin; row < end; ++row) {
      errors.clear();
      for (const int64_t column : columns) {
        const int64_t index = row * length + column;
        if (index >= count) break;
        const double error = std::abs(box_.float32_run.At(index) - truth_.At(index));
        if (std::isfinite(error) && (error > 0 || truth_.At(index) != 0)) errors.push_back(error);
      }
      if (errors.empty()) continue;
      // The upper quartile, which a few elements that cross a step cannot raise.
      const auto quartile = errors.begin() + 3 * std::ssize(errors) / 4;
      std::ranges::nth_element(errors, quartile);
      noise_[row] = *quartile;
    }
  });

  // A row's errors may all come from one rounded sum, and so be small by luck.
  std::vector<double> shares;
  for (int64_t row = 0; row < sizes_.rows(); ++row) {
    const double share = noise_[row] / sizes_.OfRow(row);
    if (std::isfinite(share)) shares.push_back(share);
  }
  const double usual = shares.empty() ? 0 : MedianOf(std::move(shares));
  const double factor = kWorseOrder * std::sqrt(std::max(1.0, box_.longest_sum / kUpToTerms));
  for (int64_t row = 0; row < sizes_.rows(); ++row) {
    noise_[row] = factor * std::max(noise_[row], usual * sizes_.OfRow(row));
  }
}

void DataBound::ChooseLimit(const Tensor& actual, int64_t count) {
  std::array<double, kErrorLimits.size()> past{};
  double measured = 0;
  for (const int64_t index : SampleIndices(count, kSampledElements)) {
    const double truth = truth_.At(index);
    const double error = std::abs(actual.At(index) - truth);
    if (!std::isfinite(error) || (truth == 0 && error == 0)) continue;
    measured += 1;
    const double units = kWidestUnits * error / WidestError(truth, Scale(index));
    if (units > kWidestUnits) continue;  // it fails anyway, and says nothing about the others
    for (size_t i = 0; i < past.size(); ++i) past[i] += units > kErrorLimits[i].units;
  }
  for (size_t i = 0; i < past.size(); ++i) {
    // But a lone element, such as a loss, is unlikely to lie far out in the tail.
    const bool is_tightest = i + 1 == past.size();
    const double slack = std::min(kPastLimitByChance, is_tightest ? measured : measured / 2);
    if (past[i] > kErrorLimits[i].share * measured + slack) limit_ = i;
  }
}

bool DataBound::IsOtherSide(int64_t index, double actual) const {
  const auto gives = [&](const Tensor& run) { return RoundTo(run.At(index), dtype_) == actual; };
  return actual != RoundTo(truth_.At(index), dtype_) &&
         (gives(box_.float32_run) || std::ranges::any_of(box_.nudged_runs, gives));
}

// Sound arithmetic crosses a boundary about as seldom as the float32 run does, or at one boundary
// that many elements share, such as half of a row's largest value. A wrong rule for ties crosses
// often, and at many.
bool DataBound::TooManyCrossBoundaries(const Tensor& actual, int64_t count) const {
  constexpr double kTimesFloat32 = 4;
  constexpr double kShareByChance = 1e-4;
  constexpr double kByChance = 4;
  std::array<double, 2> elements{};  // of the output, and of the run
  std::array<std::set<double>, 2> boundaries;
  for (int64_t index = 0; index < count; ++index) {
    const double right = RoundTo(truth_.At(index), dtype_);
    const std::array values = {actual.At(index), RoundTo(box_.float32_run.At(index), dtype_)};
    for (const int side : {0, 1}) {
      if (values[side] == right || !IsOtherSide(index, values[side])) continue;
      elements[side] += 1;
      boundaries[side].insert(std::abs(values[side] + right));
    }
  }
  return elements[0] > kTimesFloat32 * elements[1] + kShareByChance * count + kByChance &&
         boundaries[0].size() > 1 + kTimesFloat32 * boundaries[1].size();
}

bool DataBound::AdmitsOtherSide(int64_t index, double actual) const {
  return admits_other_sides_ && IsOtherSide(index, actual);
}

double DataBound::Scale(int64_t index) const {
  // A column or stretch of small values may have small terms, or be a tail in which large ones
  // cancel. It may be off by a quarter of its own size, or by float32's rounding of its row's.
  constexpr double kOfOwnSize = 0.25;
  constexpr double kOfRowSize = 32 * kFloat32Roundoff;
  if (unit_ == 0) return 0;
  const int64_t row = index / sizes_.row_length();
  const double size = sizes_.OfRow(row);
  const double cap = std::max(kOfOwnSize * sizes_.OfColumnOrStretch(index), kOfRowSize * size);
  const double nearby = std::min(size, cap / (kWidestUnits * unit_));
  if (noise_.empty()) return nearby;
  const double own = std::abs(box_.float32_run.At(index) - truth_.At(index));
  return nearby + (noise_[row] + (std::isfinite(own) ? own : 0)) / unit_;
}

double DataBound::WidestError(double truth, double scale) const {
  // Below the least normal number, values are no closer together than at it.
  return kWidestUnits * unit_ * std::max(std::abs(truth) + scale, least_normal_);
}

double DataBound::Error(double truth, double scale) const {
  if (rounds_one_way_) return 0;
  return kErrorLimits[limit_].units / kWidestUnits * WidestError(truth, scale);
}

std::string DataBound::Rule() const {
  if (!IsFloat(dtype_)) return admits_other_sides_ ? "exact, or at a rounding boundary" : "exact";
  if (rounds_one_way_) return "rounded to nearest: the output is rounded in one direction";
  const auto [units, share] = kErrorLimits[limit_];
  return fmt::format("within the allowed error of about {:.2g} * (|value| + its row's size){}",
                     units * unit_,
                     share == 0 ? "" : fmt::format(", which {} may exceed", Percent(share)));
}

}  // namespace tilebench::precision
