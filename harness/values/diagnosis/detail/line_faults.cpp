// Faults that strike each row or column as a whole: a factor or an offset of its own, or a divisor
// that overflowed.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>

#include "tilebench/values/diagnosis/detail/candidates.h"
#include "tilebench/values/diagnosis/locate.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::diagnosis {
namespace {

// A division of the output into lines: the elements that agree in index / stride % count.
struct Lines {
  std::string name;  // of one
  int64_t stride;
  int64_t count;
  int64_t length;

  [[nodiscard]] int64_t LineOf(int64_t index) const { return index / stride % count; }
  [[nodiscard]] int64_t Element(int64_t line, int64_t place) const {
    return (place / stride * count + line) * stride + place % stride;
  }
};

// Each index of an axis, such as a column or a channel; and each of all axes up to one, such as a
// row or a head. Those with the fewest lines come first, as they have the least to fit.
std::vector<Lines> LinesOf(const CheckedOutput& output) {
  constexpr int64_t kShortest = 4;
  const Shape& shape = output.actual.shape();
  const int64_t size = output.actual.size();
  std::vector<Lines> all;
  int64_t stride = size;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] == 1) continue;
    const bool is_first = stride == size;
    stride /= shape[axis];
    const bool spans_rows = stride == shape.back();
    const std::string name = AxisName(output.axes, axis);
    const auto add = [&](std::string line, int64_t count) {
      if (size / count >= kShortest) all.push_back({std::move(line), stride, count, size / count});
    };
    if (!is_first) add(stride == 1 ? "column" : "index of " + name, shape[axis]);
    add(spans_rows ? "row" : "slice up to " + name, size / stride);
  }
  std::ranges::stable_sort(all, {}, &Lines::count);
  return all;
}

enum class LineModel : uint8_t { kFactor, kOffset, kBoth };

struct LineFit {
  double factor = 1;
  double offset = 0;
};

// By least squares over the other elements of the probe's line, so that a match is a prediction.
std::optional<LineFit> FitLine(const CheckedOutput& output, const Lines& lines, LineModel model,
                               int64_t left_out) {
  constexpr int64_t kSampled = 256;
  std::vector<std::pair<double, double>> points;  // the true value and the error
  double mean = 0;
  double mean_error = 0;
  for (const int64_t place : precision::SampleIndices(lines.length, kSampled)) {
    const int64_t index = lines.Element(lines.LineOf(left_out), place);
    if (index == left_out || index >= output.valid_size()) continue;
    const double truth = output.expected.values.At(index);
    const double error = output.actual.At(index) - truth;
    if (!std::isfinite(error)) continue;
    points.emplace_back(truth, error);
    mean += truth;
    mean_error += error;
  }
  if (points.size() < 3) return {};
  const double weight = model == LineModel::kFactor ? 0 : 1.0 / points.size();
  mean *= weight;
  mean_error *= weight;
  double along = 0;
  double norm = 0;
  for (const auto& [truth, error] : points) {
    along += (truth - mean) * (error - mean_error);
    norm += (truth - mean) * (truth - mean);
  }
  const double slope = norm > 0 ? along / norm : 0;
  // A line that has lost its true values is filled with something, and not just moved or scaled.
  constexpr double kLeastFactorBesideOffset = 0.125;
  if (std::abs(1 + slope) <= (model == LineModel::kFactor ? 0 : kLeastFactorBesideOffset)) {
    return {};
  }
  if (model == LineModel::kOffset) return LineFit{1, mean_error};
  return LineFit{1 + slope, mean_error - slope * mean};
}

std::optional<Candidate> FittedLines(const OutputSample& sample, const Probes& open,
                                     const Lines& lines, LineModel model) {
  constexpr double kChoiceBits = 16;
  std::vector<double> factors;
  std::vector<double> offsets;
  auto fits = std::make_shared<std::map<int64_t, LineFit>>();
  for (const Probes* probes : {&open, &sample.right()}) {
    for (const Probe* probe : *probes) {
      const std::optional<LineFit> fit = FitLine(sample.output(), lines, model, probe->index);
      if (!fit) continue;
      fits->emplace(probe->index, *fit);
      if (probes != &open) continue;
      factors.push_back(fit->factor);
      offsets.push_back(fit->offset);
    }
  }
  if (factors.empty()) return {};

  const auto [least, greatest] = std::ranges::minmax(factors);
  const std::string factor_span =
      fmt::format("from {} to {}", FormatFactor(least), FormatFactor(greatest));
  const std::string offset_span =
      fmt::format("from {:.4g} to {:.4g}", std::ranges::min(offsets), std::ranges::max(offsets));
  Candidate candidate = {
      .cause = Cause::kRowScale,
      .mistake =
          fmt::format("each {} is multiplied by its own factor, {}", lines.name, factor_span),
      .advice = fmt::format("Check what each {} is divided or scaled by: a sum, a norm or a scale "
                            "that lost terms, or belongs to another.",
                            lines.name),
      .test =
          [fits, dtype = sample.dtype()](const Probe& probe) {
            const auto fit = fits->find(probe.index);
            return MatchIf(fit != fits->end() &&
                           IsAffine(probe, dtype, fit->second.factor, fit->second.offset));
          },
      .freedom = kChoiceBits,
      .loose = true,
      .general = true};
  if (model == LineModel::kBoth) {
    candidate.mistake += fmt::format(", and moved by its own offset, {}", offset_span);
  } else if (model == LineModel::kOffset) {
    candidate.cause = Cause::kBias;
    candidate.mistake =
        fmt::format("each {} is off by its own offset, {}", lines.name, offset_span);
    candidate.advice = fmt::format(
        "Check what is added to each {}: a bias, a mean or a zero point that is missing, applied "
        "twice, or belongs to another.",
        lines.name);
  }
  return candidate;
}

// Whether the row is NaN at its largest true values and zero at all others, as infinity over
// infinity and a number over infinity are.
bool IsDividedByInfinity(const CheckedOutput& output, int64_t row, int64_t width) {
  double least_nan = HUGE_VAL;
  double largest_zero = -1;
  const int64_t end = std::min((row + 1) * width, output.valid_size());
  for (int64_t index = row * width; index < end; ++index) {
    const double actual = output.actual.At(index);
    const double size = std::abs(output.expected.values.At(index));
    if (actual == 0) {
      largest_zero = std::max(largest_zero, size);
    } else if (std::isnan(actual) && !precision::IsPoison(output.actual, index)) {
      least_nan = std::min(least_nan, size);
    } else {
      return false;
    }
  }
  return largest_zero >= 0 && std::isfinite(least_nan) && least_nan >= largest_zero;
}

Candidate OverflowedDivisors(const OutputSample& sample) {
  const Shape& shape = sample.output().actual.shape();
  const int64_t width = shape.empty() ? 1 : shape.back();
  std::map<int64_t, bool> overflowed;
  for (const Probes* probes : {&sample.wrong(), &sample.right()}) {
    for (const Probe* probe : *probes) {
      const auto [row, is_new] = overflowed.try_emplace(probe->index / width);
      if (is_new) row->second = IsDividedByInfinity(sample.output(), row->first, width);
    }
  }
  return {
      .cause = Cause::kOverflow,
      .mistake =
          "rows are NaN at their largest values and zero elsewhere: those overflowed, "
          "and so did the sum that divides the row",
      .advice = "Subtract the row's maximum before the exponential, or keep that step in float32.",
      .test =
          [&sample, width, overflowed](const Probe& probe) {
            return MatchIf(overflowed.at(probe.index / width) || sample.Gives(probe, probe.truth));
          },
      .predicts_zeros = true};
}

// NaN from some true value on, and right values short of it. `measure` says which way that is.
std::optional<Candidate> NanPastALimit(const OutputSample& sample, const Probes& open,
                                       double (*measure)(double), const char* which) {
  constexpr double kFittedLimitBits = 24;
  const auto is_computed_nan = [&output = sample.output().actual](const Probe& probe) {
    return std::isnan(probe.actual) && !precision::IsPoison(output, probe.index);
  };
  double limit = HUGE_VAL;
  for (const Probe* probe : open) {
    if (is_computed_nan(*probe)) limit = std::min(limit, measure(probe->truth));
  }
  const size_t short_of_it = std::ranges::count_if(
      sample.right(), [&](const Probe* probe) { return measure(probe->truth) < limit; });
  constexpr size_t kFewest = 16;
  if (!std::isfinite(limit) || short_of_it < std::max(kFewest, sample.right().size() / 2)) {
    return {};
  }
  return Candidate{
      .cause = Cause::kOverflow,
      .mistake = fmt::format("just the {} values are NaN, as when a step overflows and infinities "
                             "meet",
                             which),
      .advice = "Clamp the argument of the exponential, or keep that step in float32.",
      .test =
          [=, &sample](const Probe& probe) {
            return MatchIf(is_computed_nan(probe) ||
                           (!(measure(probe.truth) > limit) && sample.Gives(probe, probe.truth)));
          },
      .freedom = kFittedLimitBits,
      .must_hold_everywhere = true};
}

}  // namespace

Candidates NanFromOverflow(const OutputSample& sample, const Probes& open) {
  Candidates candidates = {OverflowedDivisors(sample)};
  const std::pair<double (*)(double), const char*> sides[] = {
      {[](double value) { return value; }, "highest"},
      {[](double value) { return -value; }, "lowest"},
      {[](double value) { return std::abs(value); }, "largest"}};
  for (const auto& [measure, which] : sides) {
    if (auto candidate = NanPastALimit(sample, open, measure, which)) {
      candidates.push_back(std::move(*candidate));
    }
  }
  return candidates;
}

Candidates RowsAndColumns(const OutputSample& sample, const Probes& open) {
  Candidates candidates;
  for (const LineModel model : {LineModel::kFactor, LineModel::kOffset, LineModel::kBoth}) {
    for (const Lines& lines : LinesOf(sample.output())) {
      if (auto candidate = FittedLines(sample, open, lines, model)) {
        candidates.push_back(std::move(*candidate));
      }
    }
  }
  return candidates;
}

}  // namespace tilebench::diagnosis
