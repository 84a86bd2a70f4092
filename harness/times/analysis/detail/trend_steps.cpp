#include "tilebench/times/analysis/detail/trend_steps.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "tilebench/times/analysis/statistics.h"

namespace tilebench {
namespace {

// A Bonferroni bound over all cuts. Neighbouring cuts are alike, so the real rate is lower.
constexpr double kFlatAlarmBound = 0.006;
// In standard deviations of the night-to-night noise.
constexpr double kSpikeReach = 5;
constexpr double kPlainStep = 7;
// A shorter series does not show its noise well enough for PlainCut.
constexpr size_t kLeastValuesForNoise = 20;
// Keeps a coarse timer, which mostly repeats itself, from passing for a noiseless one.
constexpr double kLeastNightlyNoise = 0.0025;

// A standard deviation from the upper quartile of the gaps between neighbours, which a few steps
// and spikes do not move.
double NightlyNoise(std::span<const double> logs) {
  constexpr double kQuartileGapInDeviations = 1.6268;
  std::vector<double> gaps;
  for (size_t i = 1; i < logs.size(); ++i) gaps.push_back(std::abs(logs[i] - logs[i - 1]));
  const auto quartile = gaps.begin() + (gaps.size() - 1) * 3 / 4;
  std::ranges::nth_element(gaps, quartile);
  return std::max(*quartile / kQuartileGapInDeviations, kLeastNightlyNoise);
}

// Removes each value that stands far from both its neighbours, and gives the places of the rest.
std::vector<size_t> DropSpikes(std::vector<double>& logs, double noise) {
  // The noise of a few values is often taken too low.
  const double reach = noise * (kSpikeReach + 1.0 * kLeastValuesForNoise / logs.size());
  std::vector<size_t> places(logs.size());
  std::iota(places.begin(), places.end(), 0);
  for (size_t i = 0; i < logs.size() && logs.size() > 2;) {
    // A value at either end is held against the two nearest.
    const auto [low, high] =
        std::minmax(logs[i > 0 ? i - 1 : 2], logs[i + 1 < logs.size() ? i + 1 : i - 2]);
    if (logs[i] < low - reach || logs[i] > high + reach) {
      logs.erase(logs.begin() + i);
      places.erase(places.begin() + i);
    } else {
      ++i;
    }
  }
  return places;
}

// Element k is the sum of squares that a cut before value k explains.
std::vector<double> SquaresExplainedByCuts(std::span<const double> logs) {
  const double mean = SampleMean(logs);
  const double count = logs.size();
  std::vector<double> explained(logs.size());
  double sum = 0;
  for (size_t k = 1; k + kShortestLevel <= logs.size(); ++k) {
    sum += logs[k - 1] - mean;
    if (k >= kShortestLevel) explained[k] = sum * sum * count / (k * (count - k));
  }
  return explained;
}

// The median of the cuts, estimated by their likelihood. It strays less far than the likeliest
// does.
size_t MedianCut(std::vector<double> explained, double variance) {
  const double most = std::ranges::max(explained);
  for (double& cut : explained) cut = cut > 0 ? std::exp((cut - most) / (2 * variance)) : 0;
  std::partial_sum(explained.begin(), explained.end(), explained.begin());
  return std::ranges::lower_bound(explained, explained.back() / 2) - explained.begin();
}

// The sharpest step between two adjacent windows of any width, if no noise could have made it.
// Further steps swell the residual that Student's test divides by, but do not hide this one.
std::optional<size_t> PlainCut(std::span<const double> logs, double noise) {
  std::vector<double> sums(logs.size() + 1);
  std::partial_sum(logs.begin(), logs.end(), sums.begin() + 1);
  double sharpest = kPlainStep * noise;
  std::span<const double> windows;
  for (size_t width = kShortestLevel; 2 * width <= logs.size(); width *= 2) {
    for (size_t at = width; at + width <= logs.size(); ++at) {
      const double rise = sums[at + width] - 2 * sums[at] + sums[at - width];
      if (const double sharpness = std::abs(rise) / std::sqrt(2 * width); sharpness > sharpest) {
        sharpest = sharpness;
        windows = logs.subspan(at - width, 2 * width);
      }
    }
  }
  if (windows.empty()) return std::nullopt;
  return windows.data() - logs.data() + MedianCut(SquaresExplainedByCuts(windows), noise * noise);
}

// By Student's t at the best cut; failing that, by PlainCut if the noise is known.
std::optional<size_t> SignificantCut(std::span<const double> logs, std::optional<double> noise) {
  const size_t count = logs.size();
  if (count < 2 * kShortestLevel) return std::nullopt;
  const std::vector<double> explained = SquaresExplainedByCuts(logs);
  const double most = std::ranges::max(explained);
  const double freedom = count - 2.0;
  constexpr double kLeastResidual = kLeastNightlyNoise / 10;  // for levels that repeat exactly
  const double variance = std::max((SampleVariance(logs) * (count - 1) - most) / freedom,
                                   kLeastResidual * kLeastResidual);
  const double cuts = count + 1 - 2 * kShortestLevel;
  const double margin = Margin({0, variance, freedom}, kFlatAlarmBound / (2 * cuts));
  if (std::sqrt(most) > margin) return MedianCut(explained, variance);
  return noise ? PlainCut(logs, *noise) : std::nullopt;
}

// Binary segmentation. The bounds of the levels, from 0 to the count.
std::vector<size_t> LevelBounds(std::span<const double> logs, std::optional<double> noise) {
  std::vector<size_t> bounds = {0, logs.size()};
  for (size_t level = 0; level + 1 < bounds.size();) {
    const size_t begin = bounds[level];
    if (const auto cut = SignificantCut(logs.subspan(begin, bounds[level + 1] - begin), noise)) {
      bounds.insert(bounds.begin() + level + 1, begin + *cut);
    } else {
      ++level;
    }
  }
  return bounds;
}

}  // namespace

std::vector<StepChange> FindExactSteps(std::span<const double> values, double least) {
  std::vector<StepChange> steps;
  for (size_t i = 1; i < values.size(); ++i) {
    const double level = steps.empty() ? values[0] : steps.back().after;
    if (std::abs(values[i] / level - 1) > least) steps.push_back({i, level, values[i]});
  }
  return steps;
}

std::vector<StepChange> FindNoisySteps(std::span<const double> values, double least) {
  if (values.size() < 2 * kShortestLevel) return {};
  std::vector<double> logs(values.size());
  std::ranges::transform(values, logs.begin(), [](double value) { return std::log(value); });
  const double noise = NightlyNoise(logs);
  const std::vector<size_t> places = DropSpikes(logs, noise);
  std::vector<size_t> bounds =
      LevelBounds(logs, logs.size() >= kLeastValuesForNoise ? std::optional(noise) : std::nullopt);

  const auto step_at = [&](size_t bound) -> StepChange {
    const auto level = [&](size_t begin, size_t end) {
      return std::exp(SampleMean(std::span(logs).subspan(begin, end - begin)));
    };
    return {places[bounds[bound]], level(bounds[bound - 1], bounds[bound]),
            level(bounds[bound], bounds[bound + 1])};
  };
  for (size_t bound = bounds.size() - 2; bound > 0; --bound) {
    if (std::abs(step_at(bound).ratio() - 1) <= least) bounds.erase(bounds.begin() + bound);
  }
  std::vector<StepChange> steps;
  for (size_t bound = 1; bound + 1 < bounds.size(); ++bound) steps.push_back(step_at(bound));
  return steps;
}

}  // namespace tilebench
