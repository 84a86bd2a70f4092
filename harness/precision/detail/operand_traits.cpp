#include "tilebench/precision/detail/operand_traits.h"

#include <cmath>
#include <limits>

#include "tilebench/precision/detail/blocks.h"
#include "tilebench/precision/detail/scan.h"
#include "tilebench/precision/numbers.h"

namespace tilebench::precision {
namespace {

constexpr int64_t kTraitSamples = 8192;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// How an operand's elements resemble those further along an axis, at its strongest.
struct Resemblance {
  double signs = 0;       // correlation, less what chance could give
  double magnitudes = 0;  // the share that are equal
};

Resemblance ResemblanceOf(const Tensor& operand) {
  constexpr int64_t kAnyLag = 0;  // another for each pair, which finds a period of any length
  constexpr int64_t kLags[] = {kAnyLag, 1, 2, 4};
  constexpr double kDeviations = 5;
  const std::vector<int64_t> sample = SampleIndices(operand.size(), kTraitSamples);
  Resemblance most;
  int64_t stride = operand.size();
  for (const int64_t extent : operand.shape()) {
    stride /= extent;
    for (const int64_t lag : kLags) {
      if (std::max<int64_t>(lag, 1) >= extent) break;
      double pairs = 0;
      double agreement = 0;
      double equal = 0;
      for (const int64_t index : sample) {
        const int64_t distance =
            lag == kAnyLag ? 1 + static_cast<int64_t>(Scramble(index) % (extent - 1)) : lag;
        if (index / stride % extent + distance >= extent) continue;
        const double a = operand.At(index);
        const double b = operand.At(index + distance * stride);
        if (a == 0 || b == 0) continue;
        pairs += 1;
        agreement += (a < 0) == (b < 0) ? 1 : -1;
        equal += std::abs(a) == std::abs(b) ? 1 : 0;
      }
      if (pairs == 0) continue;
      most.signs =
          std::max(most.signs, std::abs(agreement) / pairs - kDeviations / std::sqrt(pairs));
      most.magnitudes = std::max(most.magnitudes, equal / pairs);
    }
  }
  return most;
}

// The peak is found from every element, since one spike matters; the mean comes from a sample.
double CrestOf(const Tensor& operand) {
  const auto extremes = ReduceBlocks<Extremes>(operand.size(), [&](Extremes& total, Share block) {
    BlockBuffer buffer;
    const std::span<const double> values = ReadBlock(operand, block, buffer);
    total.Merge(FindExtremes(values, values));
  });
  const std::vector<int64_t> sample = SampleIndices(operand.size(), kTraitSamples);
  double squares = 0;
  for (const int64_t index : sample) {
    const double value = operand.At(index);
    if (std::isfinite(value)) squares += value * value;
  }
  return squares > 0 ? extremes.magnitude / std::sqrt(squares / std::ssize(sample)) : kInfinity;
}

// The fixed-point grid on which an operand's finite elements lie.
struct Grid {
  static constexpr int kMostBits = 16;  // products of finer operands soon outgrow any accumulator

  double quantum = kInfinity;
  double peak = 0;

  void Add(double value) {
    const double magnitude = std::abs(value);
    if (magnitude == 0 || !std::isfinite(magnitude)) return;
    peak = std::max(peak, magnitude);
    const double steps = magnitude / quantum;
    const bool on_grid =
        steps >= 1 && steps < 0x1p53 && steps == static_cast<double>(static_cast<int64_t>(steps));
    if (!on_grid) quantum = std::min(quantum, Quantum(magnitude));
  }
  void Merge(const Grid& other) {
    quantum = std::min(quantum, other.quantum);
    peak = std::max(peak, other.peak);
  }
  [[nodiscard]] int bits() const {
    return peak > 0 ? std::ilogb(peak) - std::ilogb(quantum) + 1 : 0;
  }
  [[nodiscard]] bool coarse() const { return bits() <= kMostBits; }
};

Grid SampledGrid(const Tensor& operand) {
  Grid grid;
  for (const int64_t index : SampleIndices(operand.size(), kTraitSamples))
    grid.Add(operand.At(index));
  return grid;
}

Grid WholeGrid(const Tensor& operand) {
  return ReduceBlocks<Grid>(operand.size(), [&](Grid& grid, Share block) {
    BlockBuffer buffer;
    for (const double value : ReadBlock(operand, block, buffer)) grid.Add(value);
  });
}

}  // namespace

OperandTraits DescribeOperands(const Tensor& left, const Tensor& right) {
  OperandTraits traits;
  if (left.size() == 0 || right.size() == 0) return traits;

  // Signs whose mean is m have a correlation of m squared.
  const Resemblance of_left = ResemblanceOf(left);
  const Resemblance of_right = ResemblanceOf(right);
  traits.coherence = std::sqrt(std::min(of_left.signs, of_right.signs));
  traits.repetition = of_left.magnitudes * of_right.magnitudes;

  // Either operand's crest will do, so the larger one is read only if the smaller is spiky.
  constexpr double kFlatEnough = 8;
  const bool left_is_smaller = left.size() < right.size();
  double crest = CrestOf(left_is_smaller ? left : right);
  if (crest > kFlatEnough) crest = std::min(crest, CrestOf(left_is_smaller ? right : left));
  if (std::isfinite(crest)) traits.crest = crest;

  if (SampledGrid(left).coarse() && SampledGrid(right).coarse()) {
    const Grid a = WholeGrid(left);
    const Grid b = WholeGrid(right);
    if (a.peak > 0 && b.peak > 0) {
      traits.quantum = a.quantum * b.quantum;
      traits.significant_bits = std::max(a.bits(), b.bits());
    }
  }
  return traits;
}

}  // namespace tilebench::precision
