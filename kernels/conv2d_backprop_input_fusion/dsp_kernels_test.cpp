#include <limits>

#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiling.h"
#include "kernels/conv2d_backprop_input_fusion/test_support.h"

namespace tilebench::conv2d {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Params Privately(Params params) {
  params["storage"] = std::string("private");
  return params;
}

// On any DSP, in any storage, on any cores, and often in so little memory that every axis is cut.
Request AnyDspRequest(Dice& dice, const Params& params, const Tuning& tile_limits) {
  Request request{params, "mt7004", dice.OneOf({DType::kFloat16, DType::kFloat32}), "",
                  AnyTuning(dice, tile_limits)};
  if (request.dtype == DType::kFloat32 && dice.Between(0, 1) == 1) request.device = "ft78ne";
  request.params["core_mask"] = dice.Between(1, 15);
  request.tuning.merge(AnyTuning(dice, {{kBlockDim, 11}, {"buffers", kMaxDspBuffers}}));
  if (tile_limits.empty()) request.tuning["private_bytes"] = dice.OneOf({2048, 8192, 65536});
  const Request resident{Privately(request.params), request.device, request.dtype, "",
                         request.tuning};
  return dice.Between(0, 3) == 0 && RefusalOf(resident) == "accepted" ? resident : request;
}

TEST(Conv2dDsp, GeneralKernelIsExactOnRandomShapes) {
  Dice dice(1);
  for (int i = 0; i < 60; ++i) {
    const Params params = AnyConvolution(dice, dice.Between(1, 3), dice.OneOf({1, 3, 16, 21, 83}),
                                         dice.OneOf({2, 8, 19}));
    ExpectRight(PlanOf(AnyDspRequest(
        dice, params,
        i % 2 == 0 ? Tuning{}
                   : Tuning{{"tile_n", 3}, {"tile_h", 6}, {"tile_w", 9}, {"tile_ci", 30}})));
  }
}

TEST(Conv2dDsp, DepthwiseKernelIsExactOnRandomShapes) {
  Dice dice(2);
  for (int i = 0; i < 40; ++i) {
    const Params params = AnyConvolution(dice, dice.Between(2, 70), 1, 1);
    ExpectRight(PlanOf(AnyDspRequest(
        dice, params,
        i % 2 == 0 ? Tuning{} : Tuning{{"tile_channels", 40}, {"tile_kh", 3}, {"tile_w", 9}})));
  }
}

TEST(Conv2dDsp, PointwiseKernelIsExactOnRandomShapes) {
  Dice dice(3);
  for (int i = 0; i < 30; ++i) {
    const int64_t channels = dice.Between(2, 130);
    const Params params =
        Convolution({dice.Between(1, 3), dice.Between(1, 9), dice.Between(1, 9), channels},
                    {dice.Between(1, 70), 1, 1, channels});
    ExpectRight(PlanOf(AnyDspRequest(
        dice, params, i % 2 == 0 ? Tuning{} : Tuning{{"tile_co", 40}, {"tile_pixels", 50}})));
  }
}

TEST(Conv2dDsp, ChoosesTheNarrowestKernelThatServes) {
  const auto kernel = [](const Shape& weight, const Params& more) {
    return PlanOf({Convolution({1, 8, 8, 4}, weight, more)}).kernel->Name();
  };
  EXPECT_EQ(kernel({4, 3, 3, 1}, {{"groups", int64_t{4}}}), "dsp_depthwise");
  EXPECT_EQ(kernel({4, 1, 1, 1}, {{"groups", int64_t{4}}}), "dsp_depthwise");
  EXPECT_EQ(kernel({8, 3, 3, 1}, {{"groups", int64_t{4}}}), "dsp_general");
  EXPECT_EQ(kernel({8, 1, 1, 4}, {}), "dsp_1x1");
  EXPECT_EQ(kernel({8, 1, 1, 4}, {{"stride", Shape{1, 2}}}), "dsp_general");
  EXPECT_EQ(kernel({8, 1, 1, 4}, {{"padding", Shape{0, 1, 0, 0}}}), "dsp_general");
}

TEST(Conv2dDsp, BitsDependOnNoKernelTileCoreOrStorage) {
  for (const Params& params :
       {Convolution({2, 6, 7, 20}, {24, 3, 2, 20}, {{"stride", Shape{2, 1}}}),
        Convolution({2, 6, 7, 20}, {20, 3, 3, 1}, {{"groups", int64_t{20}}}),
        Convolution({2, 6, 7, 20}, {24, 1, 1, 20})}) {
    const Plan plain = PlanOf({params});
    const std::vector<Tensor> inputs = InputsOf(plain, Distribution::kNormal);
    const Tensor dx = Compute(plain, inputs);
    for (const Request& other : {Request{.params = params, .kernel = "dsp_general"},
                                 Request{.params = params, .device = "ft78ne"},
                                 Request{.params = params, .tuning = {{"private_bytes", 512}}},
                                 Request{.params = params, .tuning = {{kBlockDim, 100}}},
                                 Request{.params = Privately(params)}}) {
      EXPECT_TRUE(SameBits(Compute(PlanOf(other), inputs), dx)) << Describe(PlanOf(other));
    }
  }
}

TEST(Conv2dDsp, AnInfiniteWeightNeverMeetsPadding) {
  const Plan plan =
      PlanOf({Convolution({1, 1, 3, 1}, {2, 1, 3, 1}, {{"padding", Shape{0, 0, 1, 1}}})});
  Tensor w = Filled(plan.param.inputs[1], 1);
  const double infinity = std::numeric_limits<double>::infinity();
  w.Set(0, infinity);
  EXPECT_THAT(Compute(plan, {Filled(plan.param.inputs[0], 1), w}).Values(),
              ::testing::ElementsAre(infinity, infinity, 4));
}

TEST(Conv2dDsp, PrivateStorageRunsUpToItsCapacityAndNoFurther) {
  const int64_t capacity = LoadDevice("mt7004").capacity(Space::kPrivate);
  // A pixel takes 32 floats of dy and 32 of dx.
  const int64_t most = (capacity - 32 * 32 * 4 - sizeof(DspTiling) - kLeastTileBytes) / 256;
  ExpectRight(PlanOf({Privately(Convolution({1, 1, most, 32}, {32, 1, 1, 32}))}));
  EXPECT_THAT(RefusalOf({Privately(Convolution({1, 1, most + 1, 32}, {32, 1, 1, 32}))}),
              AllOf(HasSubstr("private memory"), HasSubstr(std::to_string(capacity))));
}

TEST(Conv2dDsp, PrivateStorageUsesOneCoreAndNoDdr) {
  const LaunchTiming timing = WarmTiming({Privately(Convolution({1, 16, 16, 8}, {8, 3, 3, 8}))});
  EXPECT_EQ(timing.on(CoreKind::kDsp).cores, 1);
  EXPECT_EQ(timing.traffic.memory_read_bytes + timing.traffic.memory_write_bytes, 0);
}

TEST(Conv2dDsp, TheCoreMaskSharesOutEvenOneImage) {
  const auto timing = [](int64_t mask) {
    return WarmTiming(
        {Convolution({1, 32, 32, 32}, {32, 3, 3, 32}, {{"core_mask", mask}}), "ft78ne"});
  };
  EXPECT_EQ(timing(0b10100001).on(CoreKind::kDsp).cores, 3);
  EXPECT_EQ(timing(0b10100001).duration_us, timing(0b111).duration_us);
  EXPECT_LT(timing(0xff).duration_us, timing(0x10).duration_us / 4);
}

TEST(Conv2dDsp, ASecondBufferOverlapsDmaWithArithmetic) {
  const auto duration = [](int64_t buffers) {
    return WarmTiming({.params = Convolution({4, 32, 32, 64}, {128, 1, 1, 64},
                                             {{"core_mask", int64_t{1}}}),
                       .tuning = {{"buffers", buffers},
                                  {"tile_pixels", 128},
                                  {"tile_ci", 64},
                                  {"tile_co", 128}}})
        .duration_us;
  };
  EXPECT_LT(duration(2), 0.8 * duration(1));
}

TEST(Conv2dDsp, RefusesKnobsThatOverflowOrConflict) {
  const auto refusal = [](const Tuning& tuning) {
    return RefusalOf({.params = Convolution({1, 64, 64, 64}, {64, 3, 3, 64}), .tuning = tuning});
  };
  EXPECT_THAT(refusal({{"tile_h", 64}, {"tile_w", 64}, {"tile_ci", 64}}),
              AllOf(HasSubstr("bytes of private memory"), HasSubstr("524288")));
  EXPECT_THAT(refusal({{"tile_co", 8}, {"tile_kw", 3}}), HasSubstr("conflict"));
}

}  // namespace
}  // namespace tilebench::conv2d
