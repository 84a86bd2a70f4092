#include "kernels/conv2d_backprop_input_fusion/test_support.h"

namespace tilebench::conv2d {
namespace {

using ::testing::HasSubstr;

Request AnyCubeRequest(Dice& dice, const Params& params) {
  Request request{
      params, dice.OneOf({"ascend910b1", "ascend910b2", "ascend910b3", "ascend910b4", "ascend950"}),
      dice.OneOf({DType::kFloat16, DType::kBfloat16, DType::kFloat32})};
  if (request.dtype == DType::kFloat32) request.params["hf32"] = dice.Between(0, 1) == 1;
  request.tuning = AnyTuning(dice, {{kBlockDim, 70},
                                    {"buffers", 2},
                                    {"tile_h", 9},
                                    {"tile_w", 18},
                                    {"tile_ci", 40},
                                    {"tile_co", 40},
                                    {"tile_kh", 3},
                                    {"tile_kw", 3}});
  return request;
}

TEST(Conv2dCube, IsExactOnRandomShapes) {
  Dice dice(4);
  for (int i = 0; i < 100; ++i) {
    const int64_t groups = dice.Between(1, 3);
    const int64_t in_channels = dice.OneOf({1, 3, 16, 21, 48});
    ExpectRight(PlanOf(AnyCubeRequest(
        dice, AnyConvolution(dice, groups, in_channels, dice.OneOf({1, 8, 16, 35})))));
  }
}

TEST(Conv2dCube, MergedGroupsAreExactAndFaster) {
  Dice dice(5);
  for (int i = 0; i < 20; ++i) {
    const int64_t in_channels = dice.OneOf({1, 3, 4});
    Request request =
        AnyCubeRequest(dice, AnyConvolution(dice, 24, in_channels, dice.Between(1, 3)));
    request.tuning["merged_groups"] = dice.OneOf({2, 3, 8, 24});
    ExpectRight(PlanOf(request));
  }
  const auto duration = [](int64_t merged) {
    return WarmTiming(
               {.params = Convolution({16, 28, 28, 64}, {64, 3, 3, 1}, {{"groups", int64_t{64}}}),
                .device = "ascend910b2",
                .tuning = {{"merged_groups", merged}}})
        .duration_us;
  };
  EXPECT_LT(duration(16), duration(1) / 4);
}

TEST(Conv2dCube, CopiesWhosePitchOutgrowsItsFieldAreSplit) {
  // A row of dy of 40 * 2048 elements, and a block of w of 64 * 1040 rows.
  ExpectRight(PlanOf(
      {.params = Convolution({1, 3, 40, 16}, {2048, 1, 1, 16}, {{"padding", Shape{1, 0, 0, 0}}}),
       .device = "ascend910b2",
       .tuning = {{"tile_w", 16}, {"tile_h", 3}}}));
  ExpectRight(
      PlanOf({.params = Convolution({1, 8, 8, 1040}, {32, 8, 8, 1040}, {{"stride", Shape{8, 8}}}),
              .device = "ascend910b2",
              .tuning = {{"tile_co", 32}, {"tile_ci", 256}}}));
}

TEST(Conv2dCube, Hf32RoundsOperandsAndDoublesTheRate) {
  const auto request = [](bool hf32) {
    return Request{Convolution({1, 16, 16, 128}, {128, 3, 3, 128}, {{"hf32", hf32}}),
                   "ascend910b2",
                   DType::kFloat32,
                   "",
                   {{"tile_h", 8}, {"tile_w", 16}, {"tile_ci", 128}}};
  };
  ExpectRight(PlanOf(request(true)), Standard::kDerived);
  const std::vector<Tensor> inputs = InputsOf(PlanOf(request(true)), Distribution::kUniform);
  EXPECT_FALSE(
      SameBits(Compute(PlanOf(request(true)), inputs), Compute(PlanOf(request(false)), inputs)));
  const auto cube_us = [&](bool hf32) {
    return WarmTiming(request(hf32)).on(CoreKind::kCube).busy(Pipe::kCube);
  };
  EXPECT_LT(cube_us(true), 0.6 * cube_us(false));
}

TEST(Conv2dCube, ALargeLayerKeepsTheCubeBusy) {
  const LaunchTiming timing = WarmTiming(
      {Convolution({24, 32, 32, 256}, {256, 3, 3, 256}, {{"padding", Shape{1, 1, 1, 1}}}),
       "ascend910b2"});
  EXPECT_GT(timing.on(CoreKind::kCube).busy(Pipe::kCube), 0.8 * timing.duration_us);
}

TEST(Conv2dCube, RefusesKnobsThatBreakALimit) {
  const auto refusal = [](const Tuning& tuning) {
    return RefusalOf({.params = Convolution({1, 64, 300, 256}, {64, 3, 3, 256}),
                      .device = "ascend910b2",
                      .tuning = tuning});
  };
  EXPECT_THAT(refusal({{"tile_h", 8}, {"tile_w", 32}, {"tile_ci", 256}}),
              HasSubstr("262144 bytes of L0C"));
  EXPECT_THAT(refusal({{"tile_w", 300}}), HasSubstr("the limit is 255"));
  EXPECT_THAT(refusal({{"merged_groups", 2}}), HasSubstr("a divisor of groups"));
}

}  // namespace
}  // namespace tilebench::conv2d
