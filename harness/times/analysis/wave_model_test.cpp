#include "tilebench/times/analysis/wave_model.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tilebench/base/arithmetic.h"

namespace tilebench {
namespace {

// MindIE-SD's per-program-fixed-cost.md: 13640 blocks on 56 cores, K blocks a program.
TEST(WaveModel, ReproducesAMeasuredSweepWithItsBadPoint) {
  constexpr int64_t kBlocks = 13640;
  std::vector<WavePoint> points;
  for (const auto& [k, change] :
       {std::pair{1, 0.0}, {31, -9.5}, {40, -0.34}, {62, -10.1}, {124, -10.3}, {248, -10.2}}) {
    points.push_back({CeilDiv(kBlocks, k), 1.0 * k / kBlocks, 100 + change});
  }
  const WaveModel model = FitWaveModel(points, {.cores = 56});
  for (const WavePoint& point : points) {
    const double predicted = 100 * model.PredictUs(point) / model.PredictUs(points[0]);
    fmt::print("{} programs: measured {:+.2f}%, model {:+.2f}%\n", point.programs, point.us - 100,
               predicted - 100);
    EXPECT_NEAR(predicted, point.us, 3);
  }
}

TEST(WaveModel, RecoversExactCostsAndNeverANegativeOne) {
  const WaveModel truth{.cores = 8, .launch_us = 2, .fixed_us = 0.5, .work_us = 400};
  std::vector<WavePoint> points;
  for (const int64_t programs : {4, 8, 12, 32}) {
    points.push_back({programs, 1.0 / programs});
    points.back().us = truth.PredictUs(points.back());
  }
  const WaveModel model = FitWaveModel(points, {.cores = 8, .launch_us = 2});
  EXPECT_NEAR(model.fixed_us, 0.5, 1e-9);
  EXPECT_NEAR(model.work_us, 400, 1e-9);
  EXPECT_NEAR(model.WorstError(points), 0, 1e-12);
  points.back().us = 40;
  EXPECT_EQ(FitWaveModel(points, {.cores = 8, .launch_us = 2}).fixed_us, 0);
}

TEST(WaveModel, AKernelThatSaturatesTheMemoryNeedsFewCores) {
  WaveModel model{.cores = 8, .launch_us = 1, .start_us = 0.5, .fixed_us = 1, .work_us = 80};
  FitLoneWork({1, 1, 42.5}, model);
  EXPECT_EQ(model.lone_work_us, 40);
  EXPECT_EQ(model.PredictUs({4, 0.25}), 14);
  EXPECT_EQ(model.PredictUs({8, 0.125}), 16);
}

}  // namespace
}  // namespace tilebench
