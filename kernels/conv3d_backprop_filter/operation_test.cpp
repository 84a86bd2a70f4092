#include <limits>

#include "kernels/conv3d_backprop_filter/test_support.h"
#include "tilebench/base/parallel.h"

namespace tilebench::conv3d {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kBothKernels[] = {"split_k_atomic", "deterministic"};

std::vector<Tensor> Ones(const Plan& plan) {
  return {Filled(plan.param.inputs[0], 1), Filled(plan.param.inputs[1], 1)};
}

std::vector<std::string> LaunchTypes(const Plan& plan) {
  std::vector<std::string> types;
  types.reserve(plan.info.launches.size());
  for (const Launch& launch : plan.info.launches) types.push_back(launch.type);
  return types;
}

// A running float16 sum of ones sticks at 2048. Reported as rocm-libraries issue 8029.
TEST(Conv3d, KeepsPartialSumsInFloat32) {
  const Plan plan = PlanOf(Conv({1, 1, 16, 16, 16}, {1, 1, 1, 1, 1}));
  EXPECT_THAT(Execute(plan, Ones(plan)).outputs[0].Values(), ElementsAre(4096));
}

// Reported as PyTorch issue 72157.
TEST(Conv3d, ZeroesTheGradientInALaunchOfItsOwn) {
  const Plan plan = PlanOf(Conv({2, 8, 4, 24, 24}, {8, 8, 1, 3, 3}));
  EXPECT_THAT(LaunchTypes(plan), ElementsAre("MemSet", "Conv3DBackpropFilter"));
  const std::vector<Tensor> inputs = InputsOf(plan, Distribution::kUniform);
  const Tensor first = Execute(plan, inputs).outputs[0];  // into poison, which is NaN
  EXPECT_TRUE(Judge(first, plan.operation->Reference(plan.param, inputs)[0]).passed);
  EXPECT_TRUE(
      SameBits(first, Execute(plan, inputs, {.initial_outputs = {{"dw", first}}}).outputs[0]));
}

// Reported as burn issue 4799.
TEST(Conv3d, HonoursAllSixPads) {
  const Plan plan =
      PlanOf(Conv({1, 1, 8, 16, 16}, {1, 1, 3, 3, 3}, {{"padding", Shape{1, 2, 1, 2, 1, 2}}}));
  const Tensor dw = Execute(plan, Ones(plan)).outputs[0];
  EXPECT_EQ(dw.At(0), 2048);
  EXPECT_EQ(dw.At(26), 1575);
}

TEST(Conv3d, RandomShapesAndKnobsAreExact) {
  Dice dice(1);
  for (int i = 0; i < 80 && !HasFailure(); ++i) {
    Request request = AnyRequest(dice, dice.OneOf({1, 1, 2, 3}));
    request.kernel = kBothKernels[i % 2];
    request.params["transdata"] = dice.UpTo(3) == 1;
    request.tuning = SomeOf(dice,
                            {{"base_m", dice.OneOf({32, 48, 128})},
                             {"base_n", dice.OneOf({48, 64, 128})},
                             {"base_k", dice.OneOf({16, 32, 48})},
                             {"step_ka", dice.UpTo(3)},
                             {"step_kb", dice.UpTo(3)},
                             {"cut_width", 1},
                             {"split_k", dice.UpTo(7)},
                             {kBlockDim, dice.UpTo(70)}},
                            /*odds=*/4);
    ExpectRight(PlanOf(request));
  }
}

TEST(Conv3d, MergedGroupsAreExact) {
  Dice dice(3);
  for (int i = 0; i < 24 && !HasFailure(); ++i) {
    const int64_t channels = dice.OneOf({1, 1, 3, 7, 20});
    Request request =
        Conv({2, 24 * channels, 3, 6, 7}, {24 * dice.OneOf({1, 2, 5}), channels, 2, 3, 3},
             {{"groups", int64_t{24}}, {"transdata", i % 3 != 0}});
    request.kernel = kBothKernels[i % 2];
    request.dtype = dice.OneOf({DType::kFloat16, DType::kFloat32});
    request.tuning = SomeOf(dice, {{"merged_groups", dice.OneOf({2, 3, 8, 24})}}, /*odds=*/2);
    ExpectRight(PlanOf(request));
  }
  // More taps than TransData takes at once.
  ExpectRight(PlanOf(
      Conv({1, 18, 1, 1, 700}, {6, 3, 1, 1, 600}, {{"groups", int64_t{6}}, {"transdata", true}})));
}

TEST(Conv3d, MergedGroupsNeedNoAutomaticSynchronisation) {
  const Plan plan = PlanOf(
      Conv({1, 72, 3, 6, 7}, {48, 3, 2, 3, 3}, {{"groups", int64_t{24}}, {"transdata", true}}));
  Execution execution = Execute(plan, Ones(plan));
  for (Trace& trace : execution.traces) trace.auto_sync = false;
  EXPECT_THAT(FindHazards(execution.traces), testing::IsEmpty());
}

TEST(Conv3d, MergesGroupsOnlyWhereThatSavesPadding) {
  const auto merged = [](int64_t groups, int64_t channels) {
    return PlanOf(Conv({1, groups * channels, 1, 4, 4}, {groups * channels, channels, 1, 1, 1},
                       {{"groups", groups}}))
        .info.tuning.at("merged_groups");
  };
  EXPECT_EQ(merged(96, 1), 16);
  EXPECT_EQ(merged(32, 4), 4);
  EXPECT_EQ(merged(13, 1), 13);
  EXPECT_EQ(merged(8, 16), 1);
}

TEST(Conv3d, CutsTheWidthWhereWholeRowsDoNotFit) {
  for (const int64_t patch : {16, 32}) {
    const Request request =
        Conv({1, 3, 2, 448, 448}, {24, 3, 2, patch, patch}, {{"stride", Shape{2, patch, patch}}});
    EXPECT_EQ(PlanOf(request).info.tuning.at("cut_width"), 1);
    ExpectRight(PlanOf(request));
  }
}

TEST(Conv3d, RunsPastTheLimitsOfOneLoadData) {
  const Request requests[] = {
      Conv({1, 3, 1, 128, 192}, {4, 3, 1, 2, 2}, {{"stride", Shape{1, 64, 64}}}),
      Conv({1, 2, 1, 300, 300}, {4, 2, 1, 2, 2}, {{"dilation", Shape{1, 290, 280}}}),
      Conv({1, 17, 1, 210, 210}, {4, 17, 1, 3, 3}, {{"dilation", Shape{1, 100, 100}}}),
      Conv({1, 2, 1, 3, 3}, {4, 2, 1, 3, 3}, {{"padding", Shape{0, 0, 2, 4, 300, 700}}}),
      Conv({1, 2, 1, 3, 3}, {4, 2, 1, 3, 3}, {{"padding", Shape{0, 0, 255, 255, 1, 9}}}),
      Conv({1, 1, 1, 1, 700}, {2, 1, 1, 1, 600}, {{"transdata", true}}),
      Conv({1, 1, 1, 520, 2}, {2, 1, 1, 515, 2}, {{"transdata", true}}),
      Conv({1, 17, 1, 1, 70000}, {17, 17, 1, 1, 3}),
  };
  for (Request request : requests) {
    for (const DType dtype : {DType::kFloat16, DType::kFloat32}) {
      request.dtype = dtype;
      ExpectRight(PlanOf(request));
    }
  }
}

TEST(Conv3d, AKernelPlaneThatMeetsOnlyPaddingIsZero) {
  for (const char* kernel : kBothKernels) {
    Request request =
        Conv({1, 4, 1, 5, 5}, {4, 4, 3, 1, 1}, {{"padding", Shape{1, 1, 0, 0, 0, 0}}});
    request.kernel = kernel;
    ExpectRight(PlanOf(request));
  }
}

TEST(Conv3d, NonFiniteInputsReachOnlyTheirOwnSums) {
  for (const DType dtype : {DType::kFloat16, DType::kFloat32}) {
    Request request =
        Conv({2, 6, 3, 7, 9}, {10, 3, 2, 3, 3},
             {{"groups", int64_t{2}}, {"stride", Shape{1, 2, 1}}, {"padding", Shape(6, 1)}});
    request.dtype = dtype;
    request.tuning = {{"merged_groups", 2}};
    const Plan plan = PlanOf(request);
    std::vector<Tensor> inputs = InputsOf(plan, Distribution::kIntegers);
    inputs[0].Set(0, std::numeric_limits<double>::infinity());
    inputs[0].Set(inputs[0].size() - 1, std::numeric_limits<double>::quiet_NaN());
    inputs[1].Set(inputs[1].size() - 1, -std::numeric_limits<double>::infinity());
    ExpectRight(plan, inputs);
  }
}

TEST(Conv3d, Hf32RoundsTheInputs) {
  Request request = Conv({1, 8, 2, 9, 9}, {8, 8, 1, 3, 3});
  request.dtype = DType::kFloat32;
  const Plan plain = PlanOf(request);
  request.params["hf32"] = true;
  const Plan hf32 = PlanOf(request);
  const std::vector<Tensor> inputs = InputsOf(plain, Distribution::kUniform);
  const Tensor dw = Execute(hf32, inputs).outputs[0];
  EXPECT_TRUE(Judge(dw, hf32.operation->Reference(hf32.param, inputs)[0]).passed);
  EXPECT_FALSE(Judge(dw, plain.operation->Reference(plain.param, inputs)[0]).passed);
}

TEST(Conv3d, TransDataIsLaunchedOnlyWhenAskedFor) {
  EXPECT_THAT(LaunchTypes(PlanOf(Conv({1, 4, 2, 6, 6}, {4, 4, 1, 3, 3}, {{"transdata", true}}))),
              ElementsAre("TransData", "TransData", "MemSet", "Conv3DBackpropFilter", "TransData"));
}

TEST(Conv3d, OnlyTheAtomicKernelDependsOnTheOrderOfFinishing) {
  for (const std::string kernel : kBothKernels) {
    Request request = Conv({4, 16, 4, 20, 20}, {16, 16, 1, 3, 3});
    request.kernel = kernel;
    request.tuning = {{"split_k", 8}};
    const Plan plan = PlanOf(request);
    const std::vector<Tensor> inputs = InputsOf(plan, Distribution::kUniform);
    const Tensor dw = Execute(plan, inputs).outputs[0];
    const bool deterministic = kernel == "deterministic";
    EXPECT_EQ(SameBits(dw, Execute(plan, inputs, {.atomic_order_seed = 5}).outputs[0]),
              deterministic);
    request.tuning[kBlockDim] = 3;
    EXPECT_EQ(SameBits(dw, Execute(PlanOf(request), inputs).outputs[0]), deterministic);
    for (const int threads : {1, 5, 0}) {
      SetHostThreads(threads);
      EXPECT_TRUE(SameBits(dw, Execute(plan, inputs).outputs[0])) << threads << " threads";
    }
  }
}

TEST(Conv3d, EveryBlockAskedForGetsWork) {
  Request request = Conv({1, 16, 4, 30, 30}, {16, 16, 1, 3, 3});
  request.tuning = {{kBlockDim, 100}};
  const Plan plan = PlanOf(request);
  const Execution execution = Execute(plan, InputsOf(plan, Distribution::kUniform));
  ASSERT_EQ(execution.traces.back().programs.size(), 100);
  for (const auto& program : execution.traces.back().programs) {
    EXPECT_GT(std::ranges::count(program.events, Opcode::kMmad, &Event::opcode), 0);
  }
}

TEST(Conv3d, StepsLongerThanTheProblemTakeNoRoom) {
  for (const int64_t cut_width : {0, 1}) {
    Request request = Conv({1, 512, 2, 14, 14}, {512, 512, 1, 3, 3});
    request.tuning = {{"cut_width", cut_width}};
    const Tuning chosen = PlanOf(request).info.tuning;
    request.tuning.insert({{"step_ka", 64}, {"step_kb", 64}});
    EXPECT_EQ(PlanOf(request).info.tuning, chosen);
  }
}

TEST(Conv3d, ReportedKnobsGiveTheSamePlanAgain) {
  Dice dice(2);
  for (int i = 0; i < 60; ++i) {
    Request request = AnyRequest(dice, 1);
    const Plan plan = PlanOf(request);
    request.tuning = plan.info.tuning;
    ASSERT_EQ(Describe(PlanOf(request)), Describe(plan));
    ASSERT_EQ(PlanOf(request).info.tiling, plan.info.tiling) << Describe(plan);
  }
}

TEST(Conv3d, RefusesWhatIsNoConvolution) {
  const Shape x = {1, 6, 4, 8, 8};
  const Shape w = {4, 6, 3, 3, 3};
  EXPECT_THAT(RefusalOf(Conv(x, {4, 6, 5, 3, 3})), HasSubstr("in depth, a kernel of 5"));
  EXPECT_THAT(RefusalOf(Conv(x, w, {{"dilation", Shape{1, 1, 4}}})), HasSubstr("spans 9"));
  EXPECT_THAT(RefusalOf(Conv(x, {4, 5, 3, 3, 3})),
              HasSubstr("weight[1]: expected Ci/groups = 6/1 = 6, not 5"));
  EXPECT_THAT(RefusalOf(Conv(x, w, {{"groups", int64_t{3}}})), HasSubstr("divisor of both"));
  EXPECT_THAT(RefusalOf(Conv(x, w, {{"groups", int64_t{0}}})), HasSubstr("output channels, not 0"));
  EXPECT_THAT(RefusalOf(Conv(x, w, {{"stride", Shape{1, 0, 1}}})),
              HasSubstr("params.stride: expected entries from 1"));
  EXPECT_THAT(RefusalOf(Conv(x, w, {{"padding", Shape(6, -1)}})), HasSubstr("padding"));
  EXPECT_THAT(RefusalOf(Conv(x, w, {{"padding", Shape(6, INT64_MAX)}})), HasSubstr("padding"));
  EXPECT_THAT(RefusalOf(Conv(x, w, {{"padding", Shape(6, INT32_MAX)}})),
              HasSubstr("use less padding"));
  EXPECT_THAT(RefusalOf(Conv(x, w, {{"hf32", true}})), HasSubstr("set dtype to float32"));
  EXPECT_THAT(RefusalOf(Conv({1, 1 << 20, 1, 1, 1}, {1 << 20, 1 << 20, 1, 1, 1})),
              HasSubstr("memory"));
  EXPECT_NE(RefusalOf(Conv(Shape(5, INT32_MAX), Shape(5, INT32_MAX))), "accepted");
}

TEST(Conv3d, RefusesKnobsAndDevicesThatCannotServe) {
  Request request =
      Conv({1, 256, 2, 448, 448}, {256, 256, 1, 16, 16}, {{"stride", Shape{1, 16, 16}}});
  request.tuning = {{"base_m", 40}};
  EXPECT_THAT(RefusalOf(request), HasSubstr("multiple of 16"));
  request.tuning = {{"base_m", 256}, {"base_n", 256}};
  EXPECT_THAT(RefusalOf(request), HasSubstr("does not fit L0A, L0B and L0C"));
  request.tuning = {{"cut_width", 0}};
  EXPECT_THAT(RefusalOf(request), HasSubstr("whole rows"));
  request.tuning = {{"merged_groups", 2}};
  EXPECT_THAT(RefusalOf(request), HasSubstr("a divisor of groups"));
  request.tuning = {};
  request.device = "mt7004";
  EXPECT_THAT(RefusalOf(request), HasSubstr("Ascend"));
}

}  // namespace
}  // namespace tilebench::conv3d
