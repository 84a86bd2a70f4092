#include <cmath>
#include <limits>

#include "kernels/conv2d_backprop_input_fusion/test_support.h"
#include "tilebench/base/parallel.h"

namespace tilebench::conv2d {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Conv2dOnEveryChip : public ::testing::TestWithParam<std::pair<const char*, DType>> {
 protected:
  [[nodiscard]] Request On(const Params& params) const {
    return {params, GetParam().first, GetParam().second};
  }

  [[nodiscard]] std::vector<double> Gradient(const Params& params, double dy, double w) const {
    const Plan plan = PlanOf(On(params));
    return Compute(plan, {Filled(plan.param.inputs[0], dy), Filled(plan.param.inputs[1], w)})
        .Values();
  }
};

// Reported as MIOpen issue 566.
TEST_P(Conv2dOnEveryChip, StrideAboveTheKernelLeavesExactZeros) {
  const std::vector<double> dx =
      Gradient(Convolution({1, 5, 5, 1}, {1, 1, 1, 1}, {{"stride", Shape{2, 2}}}), 1, 2);
  ASSERT_EQ(dx.size(), 25);
  for (int i = 0; i < 25; ++i) EXPECT_EQ(dx[i], i / 5 % 2 == 0 && i % 5 % 2 == 0 ? 2 : 0) << i;
}

// Reported as burn issue 4799.
TEST_P(Conv2dOnEveryChip, DxKeepsTheRowsThatNoWindowCovers) {
  const std::vector<double> dx =
      Gradient(Convolution({1, 6, 6, 1}, {1, 3, 3, 1}, {{"stride", Shape{2, 2}}}), 1, 1);
  const double side[] = {1, 1, 2, 1, 1, 0};
  ASSERT_EQ(dx.size(), 36);
  for (int i = 0; i < 36; ++i) EXPECT_EQ(dx[i], side[i / 6] * side[i % 6]) << i;
}

TEST_P(Conv2dOnEveryChip, EachOfTheFourPadsCounts) {
  const std::vector<double> dx =
      Gradient(Convolution({1, 3, 3, 1}, {1, 3, 3, 1}, {{"padding", Shape{0, 1, 2, 0}}}), 1, 1);
  const double rows[] = {1, 2, 2};
  const double columns[] = {3, 2, 1};
  ASSERT_EQ(dx.size(), 9);
  for (int i = 0; i < 9; ++i) EXPECT_EQ(dx[i], rows[i / 3] * columns[i % 3]) << i;
}

// A running float16 sum of ones sticks at 2048. Reported as rocm-libraries issue 8029.
TEST_P(Conv2dOnEveryChip, PartialSumsAreNeverRoundedTo16Bits) {
  Request request = On(Convolution({1, 1, 2, 2}, {4096, 1, 1, 2}));
  request.tuning["tile_co"] = 1;
  const Plan plan = PlanOf(request);
  const Tensor dx =
      Compute(plan, {Filled(plan.param.inputs[0], 1), Filled(plan.param.inputs[1], 1)});
  EXPECT_THAT(dx.Values(), ::testing::Each(4096));
}

TEST_P(Conv2dOnEveryChip, AnInfinityInDyReachesOnlyItsOwnWindowAndGroup) {
  const Plan plan = PlanOf(On(
      Convolution({1, 7, 7, 4}, {6, 3, 3, 2}, {{"stride", Shape{2, 2}}, {"groups", int64_t{2}}})));
  Tensor dy = Filled(plan.param.inputs[0], 1);
  dy.Set(0, std::numeric_limits<double>::infinity());
  const Tensor dx = Compute(plan, {dy, Filled(plan.param.inputs[1], 1)});
  for (int64_t i = 0; i < dx.size(); ++i) {
    const Shape at = Unravel(i, dx.shape());
    EXPECT_EQ(std::isfinite(dx.At(i)), at[1] > 2 || at[2] > 2 || at[3] > 1) << FormatShape(at);
  }
}

TEST_P(Conv2dOnEveryChip, RealValuesStayWithinTheDerivedBound) {
  ExpectRight(
      PlanOf(On(Convolution({2, 9, 11, 20}, {70, 3, 3, 20}, {{"padding", Shape{1, 1, 1, 1}}}))),
      Standard::kDerived);
}

TEST_P(Conv2dOnEveryChip, ExtremeGeometriesRun) {
  constexpr int64_t kVast = INT32_MAX;
  for (const Params& params : {
           Convolution({1, 3, 3, 2}, {2, 2, 2, 2}, {{"stride", Shape{kVast, kVast}}}),
           Convolution({1, 3, 3, 2}, {2, 1, 1, 2}, {{"dilation", Shape{kVast, kVast}}}),
           Convolution({1, 2, 700, 2}, {3, 1, 3, 2}, {{"dilation", Shape{1, 300}}}),
           Convolution({1, 1, 330, 1}, {2, 1, 300, 1}),
           Convolution({1, 2, 3, 2}, {2, 1, 2, 2}, {{"padding", Shape{0, 9, 400, 300}}}),
           Convolution({1, 2, 2, 2}, {2, 1, 1, 2},
                       {{"stride", Shape{9, 9}}, {"padding", Shape{3, 3, 3, 3}}}),
           Convolution({1, 32, 32, 3}, {8, 16, 16, 3}, {{"stride", Shape{16, 16}}}),
           Convolution({1, 1, 3, 1}, {66000, 1, 2, 1}),
       }) {
    ExpectRight(PlanOf(On(params)));
  }
}

TEST_P(Conv2dOnEveryChip, BitsDoNotDependOnTheThreadCount) {
  const Plan plan = PlanOf(On(Convolution({3, 10, 10, 24}, {40, 3, 3, 24})));
  const std::vector<Tensor> inputs = InputsOf(plan, Distribution::kNormal);
  SetHostThreads(1);
  const Tensor alone = Compute(plan, inputs);
  SetHostThreads(3);
  const Tensor together = Compute(plan, inputs);
  SetHostThreads(0);
  EXPECT_TRUE(SameBits(alone, together));
}

TEST_P(Conv2dOnEveryChip, TimingOnlyGivesTheSameTimeWithoutAskingForData) {
  const Plan plan = PlanOf(On(Convolution({2, 9, 9, 20}, {24, 3, 3, 20})));
  const Execution in_full = Execute(plan, InputsOf(plan, Distribution::kUniform));
  EXPECT_EQ(TotalMicroseconds(TimingOf(plan).cold),
            TotalMicroseconds(TimeLaunches(in_full.traces, plan.param.device).cold));
}

TEST_P(Conv2dOnEveryChip, AStrideMultipliesNoInsertedZero) {
  // dy is 16x16, and each of its pixels meets each weight once.
  const int64_t needed = 16 * 16 * (32 * 4 * 4 * 32);
  const Params params = Convolution({1, 34, 34, 32}, {32, 4, 4, 32}, {{"stride", Shape{2, 2}}});
  const int64_t done = WarmTiming(On(params)).traffic.multiply_adds;
  EXPECT_GE(done, needed);
  // The cube also multiplies the padding of each phase's 17x17 pixels.
  EXPECT_LE(done, PlanOf(On(params)).param.device.is_dsp() ? needed : needed / 256 * 17 * 17);
}

TEST_P(Conv2dOnEveryChip, TheTuningThatAPlanReportsGivesThatPlanAgain) {
  Request request = On(Convolution({2, 28, 28, 96}, {160, 3, 3, 96}));
  const Plan chosen = PlanOf(request);
  request.tuning = chosen.info.tuning;
  EXPECT_EQ(PlanOf(request).info.tensors.back().content, chosen.info.tensors.back().content);
}

INSTANTIATE_TEST_SUITE_P(, Conv2dOnEveryChip,
                         ::testing::Values(std::pair("ft78ne", DType::kFloat32),
                                           std::pair("mt7004", DType::kFloat16),
                                           std::pair("ascend910b2", DType::kFloat16),
                                           std::pair("ascend950", DType::kFloat32)),
                         [](const auto& test) {
                           return test.param.first + ("_" + std::string(Name(test.param.second)));
                         });

TEST(Conv2dOperation, RefusesWhatIsNoConvolution) {
  const Shape input{1, 5, 5, 4};
  const Shape weight{8, 3, 3, 4};
  const auto with = [&](const char* key, const ParamValue& value) {
    return RefusalOf({Convolution(input, weight, {{key, value}})});
  };
  EXPECT_THAT(with("input", Shape{5, 5, 4}), HasSubstr("[N,H,W,Ci]"));
  EXPECT_THAT(with("input", Shape{0, 5, 5, 4}), HasSubstr("not [0,5,5,4]"));
  EXPECT_THAT(with("weight", Shape{8, 4, 3, 3}), HasSubstr("weight[3]: expected Ci/groups"));
  EXPECT_THAT(with("stride", Shape{1, 0}), HasSubstr("params.stride: expected entries from 1"));
  EXPECT_THAT(with("padding", Shape{0, -1, 0, 0}),
              HasSubstr("params.padding: expected entries from 0"));
  EXPECT_THAT(with("dilation", Shape{1, 3}), HasSubstr("in width, a kernel of 3"));
  EXPECT_THAT(with("groups", int64_t{0}), HasSubstr("output channels, not 0"));
  EXPECT_THAT(with("groups", int64_t{3}), HasSubstr("output channels, not 3"));
  EXPECT_THAT(with("dilation", Shape{INT64_MAX, 1}), HasSubstr("params.dilation"));
  EXPECT_THAT(with("padding", Shape{INT32_MAX, INT32_MAX, 0, 0}), HasSubstr("dy's height"));
  EXPECT_NE(with("input", Shape{INT32_MAX, INT32_MAX, INT32_MAX, 4}), "accepted");
}

TEST(Conv2dOperation, RefusesWhatTheChipLacks) {
  const auto refusal = [](const char* device, DType dtype, const Params& more) {
    return RefusalOf({Convolution({1, 5, 5, 4}, {8, 3, 3, 4}, more), device, dtype});
  };
  using enum DType;
  EXPECT_THAT(refusal("ft78ne", kFloat16, {}), AllOf(HasSubstr("ft78ne"), HasSubstr("float16")));
  EXPECT_THAT(refusal("mt7004", kBfloat16, {}), HasSubstr("float32 or float16"));
  EXPECT_THAT(refusal("ascend910b2", kInt32, {}), HasSubstr("int32"));
  EXPECT_THAT(refusal("mt7004", kFloat32, {{"hf32", true}}), HasSubstr("no HF32"));
  EXPECT_THAT(refusal("ascend910b2", kFloat16, {{"hf32", true}}),
              HasSubstr("set dtype to float32"));
  EXPECT_THAT(refusal("mt7004", kFloat32, {{"core_mask", int64_t{0x10}}}),
              HasSubstr("has 4 cores"));
  EXPECT_THAT(refusal("mt7004", kFloat32, {{"core_mask", int64_t{0}}}),
              HasSubstr("core_mask is 0"));
  EXPECT_THAT(refusal("ascend910b2", kFloat16, {{"storage", std::string("private")}}),
              HasSubstr("only a DSP"));
}

}  // namespace
}  // namespace tilebench::conv2d
