// Faults of precision: the right terms, rounded in the wrong way or at the wrong step.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "tilebench/base/arithmetic.h"
#include "tilebench/values/diagnosis/detail/candidates.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::diagnosis {
namespace {

constexpr DType kNarrowTypes[] = {DType::kFloat16, DType::kBfloat16};
constexpr const char* kWideSumAdvice =
    "Accumulate in float32, between tiles and cores too, and cast once at the end.";

const char* HowItRounds(Rounding mode) {
  constexpr const char* kWords[] = {"to nearest, ties to even (rint)",
                                    "to nearest, ties away from zero (round)",
                                    "down (floor)",
                                    "up (ceil)",
                                    "toward zero (trunc)",
                                    "to odd"};
  return kWords[static_cast<int>(mode)];
}

// A value at or past the end of a type's range has overflowed, which is another fault.
bool InRange(double value, DType type) { return std::abs(value) < Highest(type); }

constexpr int kAllOperands = -1;

Terms WithOperandRounded(Terms terms, Formula::Kind kind, int operand, FloatFormat format,
                         Rounding mode) {
  if (operand == kAllOperands) return terms.Rounded(format, mode);
  std::span<double> values = operand == 0 ? terms.left : terms.right;
  if (kind == Formula::Kind::kOperands) values = std::span(terms.left).subspan(operand, 1);
  for (double& value : values) value = RoundTo(value, format, mode);
  return terms;
}

Candidate OperandsRounded(const OutputSample& sample, const std::string& type, FloatFormat format,
                          Rounding mode, int operand) {
  std::string mistake = operand == kAllOperands
                            ? fmt::format("the inputs are rounded to {}", type)
                            : fmt::format("{} is rounded to {}", sample.OperandName(operand), type);
  if (mode != Rounding::kNearestEven) mistake += fmt::format(", {}", HowItRounds(mode));
  return {Cause::kRoundedInputs, mistake,
          "Look for a cast before the kernel, or an HF32 mode that is on; if that is meant, say so "
          "in the case.",
          [&sample, format, mode, operand](const Probe& probe) {
            const Terms terms =
                WithOperandRounded(probe.terms, sample.formula().kind, operand, format, mode);
            const double sum = terms.Sum();
            // The arithmetic on them may be that narrow too.
            return MatchIf(std::isfinite(probe.actual) &&
                           (sample.Gives(probe, sum, terms.Magnitude()) ||
                            probe.actual == RoundTo(sum, format)));
          }};
}

// Each run of `block` terms is summed exactly and rounded to `part`; their running sum is `total`.
double SumOfParts(const Terms& terms, int64_t block, DType part, DType total) {
  const FloatFormat of_part = FormatOf(part);
  const FloatFormat of_total = FormatOf(total);
  double sum = 0;
  for (int64_t begin = 0; begin < terms.size(); begin += block) {
    double partial = 0;
    for (int64_t i = begin; i < std::min(begin + block, terms.size()); ++i) partial += terms[i];
    sum = RoundTo(sum + RoundTo(partial, of_part), of_total);
  }
  return sum;
}

// The lengths into which a kernel would cut the sum: tiles, whole slices, and even shares of
// terms or of tiles.
std::set<int64_t> LikelyBlocks(const Shape& sum_shape) {
  const int64_t count = ElementCount(sum_shape);
  std::set<int64_t> blocks = {1};
  for (int64_t tile = 8; tile <= 4096; tile *= 2) blocks.insert(tile);
  for (const int64_t shares : {2, 3, 4, 8}) blocks.insert(CeilDiv(count, shares));
  if (count <= kMostTermsToTryAllTiles) {
    for (int64_t shares = 2; shares <= 8; ++shares) {
      for (const int64_t tile : {1, 16, 32, 64, 128}) {
        blocks.insert(RoundUp(CeilDiv(count, shares), tile));
      }
    }
  }
  int64_t slice = count;
  for (const int64_t extent : sum_shape) blocks.insert(slice /= extent);
  std::erase_if(blocks, [count](int64_t block) { return block >= count; });
  return blocks;
}

Candidates NarrowReplays(const OutputSample& sample, DType type) {
  const std::set<int64_t> blocks = LikelyBlocks(precision::SumShape(sample.formula()));
  Candidates candidates;
  const auto add = [&](std::string mistake, std::function<double(const Terms&)> replay) {
    candidates.push_back({Cause::kLowPrecisionSum, std::move(mistake), kWideSumAdvice,
                          [&sample, type, replay = std::move(replay)](const Probe& probe) {
                            return MatchIf(InRange(probe.actual, type) &&
                                           sample.Gives(probe, replay(probe.terms)));
                          },
                          std::log2(3 * blocks.size())});
  };
  for (const int64_t block : blocks) {
    const std::string parts = block == 1 ? "the terms" : fmt::format("sums of {} terms", block);
    add(fmt::format("{} are added into a {} accumulator", parts, Name(type)),
        [=](const Terms& terms) { return precision::RunningSum(terms, type, block); });
    add(fmt::format("{} are rounded to {} and added in it", parts, Name(type)),
        [=](const Terms& terms) { return SumOfParts(terms, block, type, type); });
    add(fmt::format("{} are rounded to {} before they are added", parts, Name(type)),
        [=](const Terms& terms) { return SumOfParts(terms, block, type, DType::kFloat64); });
  }
  return candidates;
}

// Whether rounding to `format` could change any value of these operands' types.
bool Narrows(const Formula& formula, FloatFormat format) {
  return std::ranges::any_of(formula.operands, [format](const Tensor& operand) {
    if (!IsFloat(operand.dtype())) return true;
    const FloatFormat own = FormatOf(operand.dtype());
    return own.fraction_bits > format.fraction_bits || own.min_exponent < format.min_exponent;
  });
}

}  // namespace

Candidates RoundingModes(const OutputSample& sample, const Probes& /*open*/) {
  const Rounding wanted = sample.expected().rounding;
  Candidates candidates;
  for (const Rounding mode : {Rounding::kNearestEven, Rounding::kNearestAway, Rounding::kTrunc,
                              Rounding::kFloor, Rounding::kCeil, Rounding::kOdd}) {
    if (mode == wanted) continue;
    candidates.push_back(
        {Cause::kRoundingMode,
         fmt::format("the result is rounded {}, not {}", HowItRounds(mode), HowItRounds(wanted)),
         "Check the round mode of the last cast; dropping low bits truncates.",
         [&sample, mode](const Probe& probe) {
           // Overflow too depends on the mode, but is a cause of its own.
           return MatchIf(std::abs(probe.truth) <= Highest(sample.dtype()) &&
                          sample.allowance().Within(probe.actual, probe.truth, probe.margin, mode));
         }});
    candidates.back().predicts_zeros = true;
  }
  return candidates;
}

Candidates RoundedOperands(const OutputSample& sample, const Probes& /*open*/) {
  if (!sample.formula().defined()) return {};
  const std::pair<std::string, FloatFormat> formats[] = {
      {"float16", FormatOf(DType::kFloat16)},
      {"bfloat16", FormatOf(DType::kBfloat16)},
      {"HF32 (11 fraction bits)", precision::Hf32Format(11)},
      {"HF32 (10 fraction bits)", precision::Hf32Format(10)}};
  Candidates candidates;
  for (const auto& [type, format] : formats) {
    if (!Narrows(sample.formula(), format)) continue;
    for (const Rounding mode : {Rounding::kNearestEven, Rounding::kNearestAway, Rounding::kTrunc}) {
      candidates.push_back(OperandsRounded(sample, type, format, mode, kAllOperands));
    }
    for (int operand = 0; operand < std::ssize(sample.formula().operands); ++operand) {
      for (const Rounding mode : {Rounding::kNearestEven, Rounding::kTrunc}) {
        candidates.push_back(OperandsRounded(sample, type, format, mode, operand));
      }
    }
  }
  return candidates;
}

Candidates NarrowSums(const OutputSample& sample, const Probes& /*open*/) {
  Candidates candidates;
  for (const DType type : kNarrowTypes) {
    if (type != sample.dtype()) {
      candidates.push_back(
          {Cause::kLowPrecisionSum, fmt::format("the result passes through {}", Name(type)),
           "Look for a cast, or a buffer of that type, on the way to the output.",
           [&sample, type](const Probe& probe) {
             const auto stored = [&](double sum) {
               return RoundTo(RoundTo(sum, type), sample.dtype(), sample.expected().rounding);
             };
             return MatchIf(InRange(probe.actual, type) &&
                            precision::Representable(probe.actual, type) &&
                            probe.actual >= stored(probe.truth - probe.margin) &&
                            probe.actual <= stored(probe.truth + probe.margin));
           }});
    }
    if (sample.formula().defined() && sample.expected().terms > 1) {
      std::ranges::move(NarrowReplays(sample, type), std::back_inserter(candidates));
    }
  }
  return candidates;
}

Candidates NarrowSumsInAnyOrder(const OutputSample& sample, const Probes& open) {
  const bool replays = sample.formula().defined() && sample.expected().terms > 1;
  const double error = RootMeanSquare(open, &Probe::error);
  Candidates candidates;
  for (const DType type : kNarrowTypes) {
    // Sixteen-bit values in a wider output are telling, unless the right values are such too.
    const bool telling = IsFloat(sample.dtype()) && SizeOf(sample.dtype()) > SizeOf(type) &&
                         std::ranges::count_if(open, [&](const Probe* probe) {
                           return precision::Representable(probe->truth, type);
                         }) <= 0.75 * open.size();
    // Rounding errors touch the whole output, and are greatest if terms are added one by one.
    if (!telling && (!replays || sample.wrong_share() < 0.1)) continue;
    const double one_rounding =
        precision::UnitRoundoff(FormatOf(type).fraction_bits) * sample.typical_value();
    const double worst =
        replays ? one_rounding + RootMeanSquare(open,
                                                [type](const Probe& probe) {
                                                  return precision::RunningSum(probe.terms, type) -
                                                         probe.truth;
                                                })
                : 32 * one_rounding;
    if (error > 2 * worst) continue;
    candidates.push_back(
        {Cause::kLowPrecisionSum,
         fmt::format("the errors are of the size that partial sums in {} give{}", Name(type),
                     telling ? ", and the values fit that type"
                             : ", though no order tried gives them bit for bit"),
         kWideSumAdvice, [type, worst](const Probe& probe) {
           return MatchIf(InRange(probe.actual, type) &&
                          precision::Representable(probe.actual, type) &&
                          std::abs(probe.error()) <= 8 * worst);
         }});
  }
  return candidates;
}

}  // namespace tilebench::diagnosis
