// Faults that show in an element's value alone: never written, out of range, off by a constant,
// or of another type.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "tilebench/values/diagnosis/detail/candidates.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::diagnosis {
namespace {

constexpr double kFittedNumberBits = 12;
constexpr const char* kUnwrittenAdvice =
    "Check the last tile, each program's share, and the length of the copy out.";
constexpr const char* kRangeAdvice =
    "Keep this step in float32, or scale the values into range first.";

// The output of a kernel that applies `spoil` to each sum. The sum itself may be off by its margin.
Candidate Spoiled(const OutputSample& sample, std::string mistake,
                  std::function<double(double)> spoil) {
  return {Cause::kOverflow, std::move(mistake), kRangeAdvice,
          [&sample, spoil = std::move(spoil)](const Probe& probe) {
            const double value = spoil(probe.truth);
            if (value != probe.truth) {
              return MatchIf(precision::Same(probe.actual, value) ||
                             precision::Same(probe.actual, spoil(probe.truth + probe.margin)) ||
                             precision::Same(probe.actual, spoil(probe.truth - probe.margin)));
            }
            return MatchIf(sample.Gives(probe, value));
          }};
}

Candidate Clamped(const OutputSample& sample, std::string mistake, double low, double high) {
  return Spoiled(sample, std::move(mistake),
                 [low, high](double value) { return std::clamp(value, low, high); });
}

Candidate Wrapped(const OutputSample& sample, DType type) {
  return Spoiled(sample, fmt::format("values wrap around the range of {}", Name(type)),
                 [type, mode = sample.expected().rounding](double value) {
                   const double whole = RoundToInteger(value, mode);
                   const double span = Highest(type) - Lowest(type) + 1;
                   const double turns = std::floor((whole - Lowest(type)) / span);
                   return turns == 0 ? value : whole - turns * span;
                 });
}

// An infinity or a NaN wherever some step of the sum could leave float16's range.
Candidate Float16Overflow(const OutputSample& sample) {
  return {
      Cause::kOverflow, "a step overflows float16, whose largest value is 65504", kRangeAdvice,
      [&sample](const Probe& probe) {
        const double highest = Highest(DType::kFloat16);
        if (std::isfinite(probe.actual)) {
          return MatchIf(std::abs(probe.truth) < highest && sample.Gives(probe, probe.truth));
        }
        double reach = probe.terms.size() > 0
                           ? probe.terms.Magnitude()
                           : std::max(std::abs(probe.truth), 8 * sample.typical_value());
        for (int64_t i = 0; i < probe.terms.size(); ++i) {
          reach = std::max({reach, std::abs(probe.terms.left[i]), std::abs(probe.terms.right[i])});
        }
        return MatchIf(reach > highest);
      }};
}

// Limits that belong to no type, read from the output itself.
Candidates FittedLimits(const OutputSample& sample, const Probes& open) {
  if (sample.right().empty()) return {};
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  double least_infinite = HUGE_VAL;
  for (const Probes* probes : {&open, &sample.right()}) {
    for (const Probe* probe : *probes) {
      if (std::isinf(probe->actual)) {
        least_infinite = std::min(least_infinite, std::abs(probe->truth));
      }
      if (!std::isfinite(probe->actual)) continue;
      low = std::min(low, probe->actual);
      high = std::max(high, probe->actual);
    }
  }
  Candidates candidates;
  if (low < high) {
    candidates.push_back(
        Clamped(sample, fmt::format("values saturate, and stay within {:.6g} to {:.6g}", low, high),
                low, high));
  }
  if (std::isfinite(least_infinite)) {
    candidates.push_back(
        Spoiled(sample, fmt::format("values from about {:.3g} up become infinite", least_infinite),
                [least_infinite](double value) {
                  return std::abs(value) >= least_infinite ? std::copysign(HUGE_VAL, value) : value;
                }));
  }
  for (Candidate& candidate : candidates) {
    candidate.freedom = 2 * kFittedNumberBits;
    candidate.predicts_zeros = true;
    candidate.must_hold_everywhere = true;
  }
  return candidates;
}

// The median ratio of the larger elements, refined by least squares over those that are near it.
std::optional<double> FitFactor(Probes probes) {
  std::erase_if(probes, [](const Probe* probe) { return probe->truth == 0 || probe->actual == 0; });
  if (probes.empty()) return {};
  std::ranges::stable_sort(probes, {}, [](const Probe* probe) { return -std::abs(probe->truth); });
  probes.resize((probes.size() + 1) / 2);
  const double rough =
      MedianOver(probes, [](const Probe& probe) { return probe.actual / probe.truth; });
  double along = 0;
  double norm = 0;
  for (const Probe* probe : probes) {
    if (std::abs(probe->actual - rough * probe->truth) >
        4 * std::max(1.0, std::abs(rough)) * probe->resolution) {
      continue;
    }
    along += probe->actual * probe->truth;
    norm += probe->truth * probe->truth;
  }
  return norm > 0 ? along / norm : rough;
}

Candidate Affine(const OutputSample& sample, Cause cause, std::string mistake, std::string advice,
                 double factor, double offset) {
  return {
      .cause = cause,
      .mistake = std::move(mistake),
      .advice = std::move(advice),
      .test = [dtype = sample.dtype(), factor, offset](
                  const Probe& probe) { return MatchIf(IsAffine(probe, dtype, factor, offset)); },
      .freedom = kFittedNumberBits,
      .loose = true};
}

}  // namespace

Candidates Unwritten(const OutputSample& sample, const Probes& /*open*/) {
  const Tensor& output = sample.output().actual;
  const std::string or_never_zeroed =
      sample.expected().terms > 1 ? " If sums are added into the output, zero it first." : "";
  return {
      {Cause::kUnwritten, "elements were never written, and still hold poison", kUnwrittenAdvice,
       [&output](const Probe& probe) { return MatchIf(precision::IsPoison(output, probe.index)); }},
      {Cause::kUnwritten,
       "elements are NaN, as memory is that was filled with NaN and never written",
       kUnwrittenAdvice + or_never_zeroed,
       [](const Probe& probe) { return MatchIf(std::isnan(probe.actual)); }},
      {.cause = Cause::kUnwritten,
       .mistake = "elements are zero, as memory is that was cleared and never written",
       .advice = kUnwrittenAdvice,
       .test = [](const Probe& probe) { return MatchIf(probe.actual == 0); },
       .freedom = -8,  // so common that two such elements will do, even among small whole numbers
       .predicts_zeros = true}};
}

Candidates OutOfRange(const OutputSample& sample, const Probes& open) {
  Candidates candidates = {Float16Overflow(sample)};
  if (std::ranges::any_of(open, [](const Probe* probe) {
        return std::isinf(probe->actual) && probe->actual == RoundTo(probe->truth, DType::kFloat16);
      })) {
    candidates.push_back(Spoiled(sample, "the result passes through float16, and overflows it",
                                 [](double value) { return RoundTo(value, DType::kFloat16); }));
  }
  for (const DType type : {DType::kFloat16, DType::kBfloat16, DType::kFloat32, DType::kInt8,
                           DType::kUint8, DType::kInt16}) {
    candidates.push_back(
        Clamped(sample, fmt::format("values saturate at the limits of {}", Name(type)),
                RoundTo(Lowest(type), sample.dtype()), RoundTo(Highest(type), sample.dtype())));
  }
  if (!IsFloat(sample.dtype())) {
    for (const DType type :
         {DType::kInt8, DType::kUint8, DType::kInt16, DType::kUint16, DType::kInt32}) {
      candidates.push_back(Wrapped(sample, type));
    }
  }
  Candidate flushed = Spoiled(
      sample, "values below float16's least normal number are flushed to zero", [](double value) {
        return std::abs(value) < std::ldexp(1.0, FormatOf(DType::kFloat16).min_exponent) ? 0
                                                                                         : value;
      });
  flushed.predicts_zeros = true;
  flushed.must_hold_everywhere = true;
  if (!sample.right().empty()) candidates.push_back(std::move(flushed));
  std::ranges::move(FittedLimits(sample, open), std::back_inserter(candidates));
  return candidates;
}

Candidates Constants(const OutputSample& sample, const Probes& open) {
  const Probes finite = FiniteProbes(open);
  if (finite.empty()) return {};
  const bool accumulates = sample.expected().terms > 1;
  constexpr const char* kZeroFirst =
      "Zero the output before sums are added into it, on every launch.";
  Candidates candidates;
  if (accumulates) {
    candidates.push_back(
        Affine(sample, Cause::kRepeatedTerms,
               "every term is counted twice, as when a launch adds to the result of the last",
               kZeroFirst, 2, 0));
  }
  if (const std::optional<double> factor = FitFactor(finite)) {
    candidates.push_back(
        Affine(sample, Cause::kScale, "values are multiplied by " + FormatFactor(*factor),
               "Look for a loss scale, a mean taken for a sum, a sign, or a scalar argument.",
               *factor, 0));
  }
  const double fill = MedianOver(finite, &Probe::actual);
  candidates.push_back(
      {Cause::kUnwritten,
       fmt::format("elements all hold {:.6g}, as memory does that was filled and never written",
                   fill),
       kUnwrittenAdvice, [fill](const Probe& probe) { return MatchIf(probe.actual == fill); },
       2 * kFittedNumberBits});
  const double offset = MedianOver(finite, &Probe::error);
  if (accumulates) {
    candidates.push_back(Affine(sample, Cause::kRepeatedTerms,
                                fmt::format("sums start from {:.5g}, not from zero", offset),
                                kZeroFirst, 1, offset));
  }
  candidates.push_back(
      Affine(sample, Cause::kBias, fmt::format("values are off by {:+.4g}", offset),
             "Look for a constant or a zero point that is missing or added twice, or "
             "for sums that do not start from zero.",
             1, offset));
  return candidates;
}

Candidates MistakenType(const OutputSample& sample, const Probes& /*open*/) {
  const Tensor& output = sample.output().actual;
  Candidates candidates;
  for (const DType type : {DType::kFloat16, DType::kBfloat16, DType::kFloat32, DType::kInt32}) {
    if (type == output.dtype() || SizeOf(type) != SizeOf(output.dtype())) continue;
    candidates.push_back(
        {.cause = Cause::kLayout,
         .mistake = fmt::format("the output holds the bits of {} values, but is read as {}",
                                Name(type), Name(output.dtype())),
         .advice = "Check the type of the last cast, and the type that the case or --dtype gives "
                   "the output.",
         .test =
             [&output, type](const Probe& probe) {
               const double value = Load(type, output.data() + probe.index * SizeOf(type));
               return MatchIf(std::abs(value - probe.truth) <=
                              probe.margin + precision::Ulp(probe.truth, type));
             },
         .must_hold_everywhere = true});
  }
  return candidates;
}

}  // namespace tilebench::diagnosis
