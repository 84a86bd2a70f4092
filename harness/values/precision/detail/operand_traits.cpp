#include "tilebench/values/precision/detail/sum_bound.h"

#include <cmath>
#include <limits>
#include <vector>

#include "tilebench/values/precision/detail/blocks.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::precision {
namespace {

constexpr int64_t kTraitSamples = 8192;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// How an operand's elements resemble those further along an axis, at its strongest.
struct Resemblance {
  double signs = 0;       // correlation, less what chance could give
  double magnitudes = 0;  // the share that are equal
};

// Elements from all over an operand.
struct OperandSample {
  explicit OperandSample(const Tensor& operand)
      : tensor(operand), indices(SampleIndices(operand.size(), kTraitSamples)) {
    values.reserve(indices.size());
    for (const int64_t index : indices) values.push_back(operand.At(index));
  }

  const Tensor& tensor;
  std::vector<int64_t> indices;
  std::vector<double> values;
};

constexpr int64_t kAnyLag = 0;  // another for each pair, which finds a period of any length

// Between the sampled elements and those `lag` further along an axis.
Resemblance ResemblanceAt(const OperandSample& sample, int64_t extent, int64_t stride,
                          int64_t lag) {
  constexpr double kDeviations = 5;
  int64_t pairs = 0;
  int64_t agreement = 0;
  int64_t equal = 0;
  for (size_t i = 0; i < sample.indices.size(); ++i) {
    const int64_t index = sample.indices[i];
    const int64_t distance =
        lag == kAnyLag ? 1 + static_cast<int64_t>(Scramble(index) % (extent - 1)) : lag;
    if (index / stride % extent + distance >= extent) continue;
    const double a = sample.values[i];
    const double b = sample.tensor.At(index + distance * stride);
    if (a == 0 || b == 0) continue;
    ++pairs;
    agreement += (a < 0) == (b < 0) ? 1 : -1;
    equal += std::abs(a) == std::abs(b) ? 1 : 0;
  }
  if (pairs == 0) return {};
  const double count = pairs;
  return {std::abs(agreement) / count - kDeviations / std::sqrt(count), equal / count};
}

Resemblance ResemblanceOf(const OperandSample& sample) {
  Resemblance most;
  int64_t stride = sample.tensor.size();
  for (const int64_t extent : sample.tensor.shape()) {
    stride /= extent;
    for (const int64_t lag : std::initializer_list<int64_t>{kAnyLag, 1, 2, 4}) {
      if (std::max<int64_t>(lag, 1) >= extent) break;
      const Resemblance here = ResemblanceAt(sample, extent, stride, lag);
      most = {std::max(most.signs, here.signs), std::max(most.magnitudes, here.magnitudes)};
    }
  }
  return most;
}

// The peak is found from every element, since one spike matters; the mean comes from a sample.
double CrestOf(const OperandSample& sample) {
  const Tensor& operand = sample.tensor;
  const auto extremes = ReduceBlocks<Extremes>(operand.size(), [&](Extremes& total, Share block) {
    BlockBuffer buffer;
    const std::span<const double> values = ReadBlock(operand, block, buffer);
    total.Merge(FindExtremes(values, values));
  });
  double squares = 0;
  for (const double value : sample.values) squares += std::isfinite(value) ? value * value : 0;
  return squares > 0 ? extremes.magnitude / std::sqrt(squares / std::ssize(sample.values))
                     : kInfinity;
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

Grid SampledGrid(const OperandSample& sample) {
  Grid grid;
  for (const double value : sample.values) grid.Add(value);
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

  // One operand's randomness or flatness will do, so the larger is read only if it could matter.
  const bool left_is_smaller = left.size() < right.size();
  const OperandSample smaller(left_is_smaller ? left : right);
  const OperandSample larger(left_is_smaller ? right : left);

  const Resemblance first = ResemblanceOf(smaller);
  const Resemblance second =
      first.signs > 0 || first.magnitudes > 0 ? ResemblanceOf(larger) : first;
  // Signs whose mean is m have a correlation of m squared.
  traits.coherence = std::sqrt(std::min(first.signs, second.signs));
  traits.repetition = first.magnitudes * second.magnitudes;

  constexpr double kFlatEnough = 8;
  double crest = CrestOf(smaller);
  if (crest > kFlatEnough) crest = std::min(crest, CrestOf(larger));
  if (std::isfinite(crest)) traits.crest = crest;

  if (SampledGrid(smaller).coarse() && SampledGrid(larger).coarse()) {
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
