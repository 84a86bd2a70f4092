#include <memory>

#include "kernels/conv3d_backprop_filter/test_support.h"
#include "tilebench/chip/device/timing_constants.h"

namespace tilebench::conv3d {
namespace {

// The share of the whole case's time, MemSet included, for which the average cube is busy.
double CubeShare(const Plan& plan) {
  const CaseTiming timing = TimingOf(plan);
  const CoreTimes& cubes = timing.warm.back().on(CoreKind::kCube);
  return cubes.busy(Pipe::kCube) * cubes.cores / plan.param.device.cores(CoreKind::kCube) /
         TotalMicroseconds(timing.warm);
}

TEST(Conv3dUtilisation, LargeStride1LayersKeepTheCubeBusy) {
  const Params same = {{"padding", Shape(6, 1)}};
  for (Request request : {Conv({1, 128, 8, 64, 64}, {128, 128, 3, 3, 3}, same),
                          Conv({1, 64, 16, 56, 56}, {128, 64, 3, 3, 3}, same),
                          Conv({2, 256, 8, 28, 28}, {256, 256, 3, 3, 3}, same),
                          Conv({1, 64, 12, 32, 1024}, {192, 64, 3, 3, 3}, same)}) {
    for (const char* device : {"ascend910b2", "ascend950"}) {
      request.device = device;
      const Plan plan = PlanOf(request);
      EXPECT_GE(CubeShare(plan), 0.8) << Describe(plan);
    }
  }
}

TEST(Conv3dUtilisation, ALayerLargerThanL2IsReadFromMemoryAboutOnce) {
  Request request = Conv({4, 512, 16, 32, 32}, {512, 512, 1, 1, 1});  // 128 MiB, for an L2 of 96
  request.device = "ascend910b4";
  const Plan plan = PlanOf(request);
  EXPECT_LT(TimingOf(plan).cold.back().traffic.memory_read_bytes, 140 << 20);
}

TEST(Conv3dUtilisation, RoundsCoverEachSumOnce) {
  Request request = Conv({3, 20, 5, 33, 35}, {20, 20, 3, 3, 3}, {{"padding", Shape(6, 1)}});
  Plan plan = PlanOf(request);
  auto small_l2 = std::make_shared<TimingConstants>(*plan.param.device.timing);
  small_l2->on_chip.cache_bytes = 1 << 20;
  plan.param.device.timing = small_l2;
  plan.info = {};
  ASSERT_TRUE(plan.kernel->Tile(plan.param, plan.info).Ok());
  EXPECT_THAT(plan.info.tiling, testing::Contains(testing::Pair("l2_rounds", testing::Gt(1))));
  ExpectRight(plan);
}

}  // namespace
}  // namespace tilebench::conv3d
