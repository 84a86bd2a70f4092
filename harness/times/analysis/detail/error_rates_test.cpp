#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/detail/test_noise.h"
#include "tilebench/times/analysis/test_profiles.h"

// The rates that docs/methods.md gives are the ones that these tests print.
namespace tilebench {
namespace {

constexpr int kPairs = 1000;

enum class Tails { kNormal, kStudent3, kSpikes };

struct Workload {
  int kernels;
  int launches;  // of each
  Tails tails;
  double noise;
};

class Simulation {
 public:
  explicit Simulation(const Workload& workload) : workload_(workload) {}

  // The share of pairs called a regression, with B's first kernel this much slower.
  double RegressionRate(double slowdown) {
    int regressions = 0;
    for (int pair = 0; pair < kPairs; ++pair) {
      const Profile a = Draw(0);
      regressions += CompareProfiles(a, Draw(slowdown)).verdict == TimingVerdict::kRegression;
    }
    constexpr const char* kNames[] = {"normal", "Student t3", "spikes"};
    fmt::print("{} kernels x {} launches, {} at {}%, slowdown {}%: {} of {} are regressions\n",
               workload_.kernels, workload_.launches, kNames[static_cast<int>(workload_.tails)],
               100 * workload_.noise, 100 * slowdown, regressions, kPairs);
    return 1.0 * regressions / kPairs;
  }

 private:
  double NoiseFactor() {
    const double z = workload_.tails == Tails::kStudent3 ? random_.Student3() : random_.Normal();
    const bool spike = workload_.tails == Tails::kSpikes && random_.Uniform() < 0.05;
    return std::exp(workload_.noise * z) * (spike ? 1.5 + 3.5 * random_.Uniform() : 1);
  }

  Profile Draw(double slowdown) {
    std::vector<TestKernel> kernels;
    for (int index = 0; index < workload_.kernels; ++index) {
      TestKernel& kernel = kernels.emplace_back(TestKernel{std::to_string(index) + 'k'});
      const double us = (index == 0 ? 1 + slowdown : 1) * (50 + 37 * index % 200);
      for (int i = 0; i < workload_.launches; ++i) kernel.us.push_back(us * NoiseFactor());
    }
    return MeasuredProfile(kernels);
  }

  Workload workload_;
  TestNoise random_;
};

TEST(ErrorRates, AtMostOneIdenticalPairInAHundredIsARegression) {
  for (const Workload& workload : {Workload{1, 20, Tails::kStudent3, 0.02},
                                   {1, 20, Tails::kStudent3, 0.1},
                                   {1, 20, Tails::kSpikes, 0.02},
                                   {10, 20, Tails::kStudent3, 0.05},
                                   {150, 1, Tails::kStudent3, 0.02},
                                   {6, 1, Tails::kStudent3, 0.05},
                                   {1, 3, Tails::kStudent3, 0.1}}) {
    EXPECT_LE(Simulation(workload).RegressionRate(0), 0.01);
  }
}

TEST(ErrorRates, FivePercentAtTwoPercentNoiseIsCaught) {
  for (const Workload& workload : {Workload{1, 20, Tails::kNormal, 0.02},
                                   {1, 20, Tails::kStudent3, 0.02},
                                   {1, 20, Tails::kSpikes, 0.02},
                                   {10, 20, Tails::kNormal, 0.02}}) {
    EXPECT_GE(Simulation(workload).RegressionRate(0.05), 0.95);
  }
}

TEST(ErrorRates, ManyRowsWithHeavyTailsCostSomePower) {
  EXPECT_GE(Simulation({30, 20, Tails::kStudent3, 0.02}).RegressionRate(0.05), 0.8);
}

}  // namespace
}  // namespace tilebench
