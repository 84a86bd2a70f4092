#include "tilebench/times/analysis/trend.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tilebench/base/files.h"
#include "tilebench/times/analysis/detail/test_noise.h"
#include "tilebench/times/analysis/detail/trend_steps.h"
#include "tilebench/times/analysis/test_profiles.h"

namespace tilebench {
namespace {

constexpr size_t kSimulatedNights = 60;
constexpr size_t kStepNight = 39;  // the fortieth

// Nights at 100 us with 2% of normal noise.
class SimulatedNights {
 public:
  std::vector<double> WithStep(double step, size_t count = kSimulatedNights) {
    std::vector<double> us(count);
    for (size_t i = 0; i < count; ++i) {
      us[i] = 100 * (1 + 0.02 * random_.Normal()) * (i >= kStepNight ? 1 + step : 1);
    }
    return us;
  }

  // The share of series with a step within `reach` nights of the planted one.
  double FoundShare(double step, int64_t reach, size_t count = kSimulatedNights) {
    constexpr int kSeries = 4000;
    int found = 0;
    for (int i = 0; i < kSeries; ++i) {
      found += std::ranges::any_of(
          FindNoisySteps(WithStep(step, count), kTrendThreshold), [&](const StepChange& change) {
            return std::abs(static_cast<int64_t>(change.at - kStepNight)) <= reach;
          });
    }
    const double share = 1.0 * found / kSeries;
    fmt::print("{} nights, step {}, within {}: {}\n", count, step, reach, share);
    return share;
  }

 private:
  TestNoise random_;
};

std::vector<size_t> NightsOfSteps(const std::vector<StepChange>& steps) {
  std::vector<size_t> nights;
  nights.reserve(steps.size());
  for (const StepChange& step : steps) nights.push_back(step.at);
  return nights;
}

TEST(Trend, FindsSmallStepsAndRaisesFewFalseAlarms) {
  SimulatedNights nights;
  EXPECT_GE(nights.FoundShare(0.03, 5), 0.85);
  EXPECT_GE(nights.FoundShare(0.05, 5), 0.99);
  for (const size_t count : {8, 20, 60}) {
    EXPECT_LE(nights.FoundShare(0, kSimulatedNights, count), 0.01);
  }
}

TEST(Trend, ABadNightIsNoStepAndHidesNone) {
  SimulatedNights nights;
  for (const size_t bad : {0, 1, 30, 58, 59}) {
    std::vector<double> flat = nights.WithStep(0);
    std::vector<double> stepped = nights.WithStep(0.15);
    flat[bad] *= 5;
    stepped[bad] *= 5;
    EXPECT_THAT(FindNoisySteps(flat, kTrendThreshold), testing::IsEmpty()) << bad;
    EXPECT_THAT(NightsOfSteps(FindNoisySteps(stepped, kTrendThreshold)),
                testing::ElementsAre(kStepNight))
        << bad;
  }
}

TEST(Trend, FindsASlowdownThatWasFixedAndOneOfTheLastTwoNights) {
  std::vector<double> us = SimulatedNights().WithStep(0);
  for (const size_t night : {25, 26, 27, 28, 29, 30, 58, 59}) us[night] *= 1.3;
  EXPECT_THAT(NightsOfSteps(FindNoisySteps(us, kTrendThreshold)), testing::ElementsAre(25, 31, 58));
}

TEST(Trend, AnExactCreepShowsOnceItAddsUp) {
  const std::vector<StepChange> steps = FindExactSteps({{100, 100.4, 100.8, 101.2, 101.2}}, 0.01);
  ASSERT_THAT(NightsOfSteps(steps), testing::ElementsAre(3));
  EXPECT_DOUBLE_EQ(steps[0].ratio(), 1.012);
}

TEST(Trend, HoldsTheTotalToTheGivenThreshold) {
  const auto trend_of = [](const std::vector<size_t>& launches_by_level, double threshold) {
    TrendBuilder builder;
    for (const size_t launches : launches_by_level) {
      for (int night = 0; night < 10; ++night) {
        builder.Add("night", MeasuredProfile({{"k", Repeated(launches, 10)}}));
      }
    }
    return std::move(builder).Finish(threshold);
  };
  const Trend more_launches = trend_of({1000, 1008}, 0.005);
  EXPECT_THAT(more_launches.changes, testing::IsEmpty());
  EXPECT_TRUE(more_launches.regressed());
  EXPECT_FALSE(trend_of({1000, 1008}, 0.01).regressed());
  EXPECT_FALSE(trend_of({100, 120, 100}, 0.01).regressed());
}

TEST(Trend, ReadsAFolderInNameOrderAndSkipsAnEmptyNight) {
  const TemporaryFolder folder;
  for (int night = 1; night <= 12; ++night) {
    const std::string rows = fmt::format("Add,Add,{}\nMul,Mul,7\n", night >= 10 ? 12 : 10);
    WriteFileAtomically(folder.path() / fmt::format("night{}.csv", night),
                        "Name,Type,Duration(us)\n" + (night == 4 ? "" : rows));
  }
  const Trend trend = TrendOfProfiles(folder.path());
  ASSERT_EQ(trend.changes.size(), 1);
  EXPECT_EQ(trend.changes[0].series.name, "Add");
  EXPECT_EQ(trend.changes[0].at, "night10.csv");
  EXPECT_NEAR(trend.changes[0].step.ratio(), 1.2, 1e-9);
  EXPECT_TRUE(trend.regressed());
  EXPECT_THAT(trend.warnings, testing::ElementsAre(testing::HasSubstr("night4.csv")));
}

}  // namespace
}  // namespace tilebench
