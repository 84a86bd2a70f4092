#include "tilebench/commands/fixed_cost/sweep_fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace tilebench {
namespace {

constexpr size_t kLeastFitPoints = 3;
constexpr double kPoorFit = 0.1;  // the worst relative error

// Whole waves keep every core busy, and so keep each core's share of the memory's bandwidth the
// same.
std::set<int64_t> ProgramCountsToFit(int cores, const std::set<int64_t>& preferred,
                                     const std::vector<SweptPoint>& points) {
  std::set<int64_t> asked_for;
  std::set<int64_t> whole_waves;
  std::set<int64_t> all;
  for (const SweptPoint& point : points) {
    if (preferred.contains(point.programs)) asked_for.insert(point.programs);
    if (point.programs % cores == 0) whole_waves.insert(point.programs);
    all.insert(point.programs);
  }
  if (asked_for.size() >= kLeastFitPoints) return asked_for;
  return whole_waves.size() >= kLeastFitPoints ? whole_waves : all;
}

// The least-squares line through the fitted (programs, compute time).
void FitCompute(const std::vector<SweptPoint>& points, FixedCostFit& fit) {
  double count = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (const SweptPoint& point : points) {
    if (!point.fitted) continue;
    count += 1;
    x += point.programs;
    y += point.compute_us;
    xx += 1.0 * point.programs * point.programs;
    xy += point.programs * point.compute_us;
  }
  fit.compute_us = std::max(0.0, (y * xx - x * xy) / (count * xx - x * x));
  fit.repeated_us = std::max(0.0, (count * xy - x * y) / (count * xx - x * x));
}

// The launch's own costs are not fitted, but read off the points with fewest and most cores.
WaveModel LaunchCosts(int cores, const std::vector<SweptPoint>& points) {
  const auto busy = [&](const SweptPoint& point) {
    return std::min<int64_t>(point.programs, cores);
  };
  const SweptPoint& few = *std::ranges::min_element(points, {}, busy);
  const SweptPoint& many = *std::ranges::max_element(points, {}, busy);
  WaveModel model{.cores = cores};
  if (busy(many) > busy(few)) {
    model.start_us = std::max(0.0, (many.outside_us - few.outside_us) / (busy(many) - busy(few)));
  }
  model.launch_us = many.outside_us - model.start_us * busy(many);
  return model;
}

}  // namespace

void FitSweep(int cores, const std::set<int64_t>& preferred, FixedCostCase& swept) {
  std::set<int64_t> chosen = ProgramCountsToFit(cores, preferred, swept.points);
  if (chosen.size() < kLeastFitPoints) {
    swept.message =
        fmt::format("a fit needs {} program counts that do the same work, and the sweep has {}",
                    kLeastFitPoints, chosen.size());
    return;
  }
  std::vector<WavePoint> waves;
  for (SweptPoint& point : swept.points) {
    point.fitted = chosen.erase(point.programs) > 0;  // Several block_dims may give one count.
    if (point.fitted) waves.push_back(point.wave());
  }
  WaveModel model = FitWaveModel(waves, LaunchCosts(cores, swept.points));
  const SweptPoint& fewest = swept.points.front();
  if (!fewest.fitted && fewest.programs < cores) FitLoneWork(fewest.wave(), model);
  swept.fit = {model, model.WorstError(waves)};
  FitCompute(swept.points, *swept.fit);
  if (swept.fit->error > kPoorFit) {
    swept.message =
        "the fit is poor, as the work may not divide evenly among the programs; go by the swept "
        "times";
  }
}

}  // namespace tilebench
