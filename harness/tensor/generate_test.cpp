#include "tilebench/tensor/generate.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tilebench/base/error.h"
#include "tilebench/base/parallel.h"
#include "tilebench/tensor/test_targets.h"

namespace tilebench {
namespace {

constexpr int64_t kSamples = 100'000;

std::vector<double> Sample(Distribution distribution, DType dtype = DType::kFloat32,
                           int64_t bound = 2) {
  return Generate("x", dtype, {kSamples}, {1, distribution, bound}).Values();
}

double MeanProduct(const std::vector<double>& a, const std::vector<double>& b, int64_t lag = 0) {
  double sum = 0;
  for (int64_t i = 0; i < kSamples; ++i) sum += a[i] * b[(i + lag) % kSamples];
  return sum / kSamples;
}

// Kolmogorov and Smirnov's statistic, which passes 2 in under one sample of a thousand.
double DistanceFrom(double (*cumulative)(double), std::vector<double> values) {
  std::ranges::sort(values);
  double worst = 0;
  for (int64_t i = 0; i < kSamples; ++i) {
    worst = std::max(worst, std::abs(cumulative(values[i]) - (i + 0.5) / kSamples));
  }
  return worst * std::sqrt(kSamples);
}

std::string GeneratedBits(Distribution distribution, int64_t count) {
  const Tensor tensor = Generate("x", DType::kFloat32, {count}, {7, distribution});
  return {reinterpret_cast<const char*>(tensor.data()), static_cast<size_t>(tensor.bytes())};
}

TEST(Generate, FollowsEachDistribution) {
  EXPECT_LT(DistanceFrom([](double x) { return (x + 1) / 2; }, Sample(Distribution::kUniform)), 2);
  EXPECT_LT(DistanceFrom([](double x) { return x; }, Sample(Distribution::kPositive)), 2);
  EXPECT_LT(DistanceFrom([](double x) { return x * 500 + 0.5; }, Sample(Distribution::kTiny)), 2);
  EXPECT_LT(DistanceFrom([](double x) { return std::erfc(-x / std::sqrt(2)) / 2; },
                         Sample(Distribution::kNormal)),
            2);
}

TEST(Generate, GivesUnrelatedStreams) {
  const std::vector<double> x = Sample(Distribution::kUniform);
  const double limit = 4.0 / 3 / std::sqrt(kSamples);  // four deviations
  EXPECT_NEAR(MeanProduct(x, Generate("y", DType::kFloat32, {kSamples}, {1}).Values()), 0, limit);
  EXPECT_NEAR(MeanProduct(x, Generate("x", DType::kFloat32, {kSamples}, {2}).Values()), 0, limit);
  for (const int lag : {1, 2, 16, 256, 2048}) EXPECT_NEAR(MeanProduct(x, x, lag), 0, limit) << lag;
}

TEST(Generate, DrawsIntegersEvenlyWithinWhatTheTypeHolds) {
  std::map<double, int> counts;
  for (const double value : Sample(Distribution::kIntegers)) ++counts[value];
  ASSERT_EQ(counts.size(), 5);
  for (int value = -2; value <= 2; ++value) EXPECT_NEAR(counts[value], kSamples / 5.0, 500);
  EXPECT_EQ(std::ranges::max(Sample(Distribution::kIntegers, DType::kBfloat16, 1000)), 256);
  EXPECT_EQ(std::ranges::min(Sample(Distribution::kUniform, DType::kInt8)), -100);
  EXPECT_EQ(std::ranges::min(Sample(Distribution::kUniform, DType::kUint16)), 0);
}

TEST(Generate, PlantsOutliersAndSpecialValues) {
  const auto large = [](double value) { return std::abs(value) > 1; };
  EXPECT_NEAR(std::ranges::count_if(Sample(Distribution::kOutliers), large), kSamples / 1e3, 1);
  const std::vector<double> special = Sample(Distribution::kSpecial, DType::kFloat16);
  EXPECT_EQ(std::ranges::count_if(special, [](double value) { return std::isnan(value); }), 1);
  EXPECT_EQ(std::ranges::count_if(special, large), 4);
  EXPECT_GT(std::ranges::count(special, 0x1p-24), 100);
}

TEST(Generate, GivesTheSameBitsOnEveryTargetAndThreadCount) {
  constexpr int64_t kSeveralTasks = 1'100'000;
  for (const std::string& name : DistributionNames()) {
    const Distribution distribution = ParseDistribution(name);
    const std::string bits = GeneratedBits(distribution, kSeveralTasks);
    int threads = 0;
    ForEachSimdTarget([&] {
      SetHostThreads(++threads);
      EXPECT_TRUE(GeneratedBits(distribution, kSeveralTasks) == bits) << name;
    });
    SetHostThreads(0);
  }
}

// Reproducers name a seed, so a change of these values is a change of users' data.
TEST(Generate, KeepsItsStreams) {
  EXPECT_NEAR(Sample(Distribution::kUniform).back(), 0.991036, 1e-6);
  EXPECT_NEAR(Sample(Distribution::kNormal).back(), -0.0168419, 1e-7);
}

TEST(Generate, ReachesBothEndsOfARangeAndNothingOutside) {
  const auto ends = [](ValueRange range, DType dtype, Distribution distribution) {
    const auto [least, greatest] = std::ranges::minmax(
        GenerateInside(range, "x", dtype, {kSamples}, {1, distribution}).Values());
    return std::pair(least, greatest);
  };
  EXPECT_EQ(ends({0, 999}, DType::kInt32, Distribution::kUniform), std::pair(0.0, 999.0));
  EXPECT_EQ(ends({-2.5, 2.5}, DType::kFloat32, Distribution::kIntegers), std::pair(-2.0, 2.0));
  // The nearest bfloat16 values to these ends lie outside them.
  EXPECT_EQ(ends({1.001, 1.999}, DType::kBfloat16, Distribution::kNormal),
            std::pair(1 + 0x1p-7, 2 - 0x1p-7));
  EXPECT_THROW(ends({0, 256}, DType::kUint8, Distribution::kUniform), InputError);
  EXPECT_THROW(ends({0.2, 0.8}, DType::kInt32, Distribution::kUniform), InputError);
}

TEST(Generate, RefusesAnUnknownDistribution) {
  EXPECT_THROW(ParseDistribution("gauss"), InputError);
}

}  // namespace
}  // namespace tilebench
