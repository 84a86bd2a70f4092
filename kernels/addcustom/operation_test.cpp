#include <algorithm>

#include "kernels/common/test_support.h"
#include "tilebench/chip/device/timing_constants.h"

namespace tilebench::addcustom {
namespace {

using testing::HasSubstr;

Plan PlanAdd(const Shape& shape, const Tuning& tuning = {}, DType dtype = DType::kFloat16,
             const std::string& device = "") {
  return MakePlan(FindOperation("addcustom"), {{{"shape", shape}}, device, dtype, "", tuning});
}

void ExpectCorrectlyRounded(const Plan& plan) {
  const std::vector<Tensor> inputs = InputsOf(plan, Distribution::kUniform);
  const Tensor z = Compute(plan, inputs);
  ASSERT_EQ(z.shape(), inputs[0].shape());
  for (int64_t i = 0; i < z.size(); ++i) {
    ASSERT_EQ(z.At(i), RoundTo(inputs[0].At(i) + inputs[1].At(i), z.dtype()))
        << Describe(plan) << " at " << i;
  }
}

double ColdAddTime(int64_t length, const Tuning& tuning) {
  return TotalMicroseconds(TimingOf(PlanAdd({length}, tuning)).cold);
}

TEST(AddCustom, TailsAndUnalignedRowsAreExactOnEightCores) {
  for (const Shape& shape : {Shape{2, 9}, {1}, {15}, {17}, {2049}, {64, 128}, {1 << 20}}) {
    ExpectCorrectlyRounded(PlanAdd(shape, {{"block_dim", 8}}));
  }
}

TEST(AddCustom, TakesScalarsAndEmptyTensors) {
  for (const Shape& shape : {Shape{}, {0}, {3, 0, 5}}) ExpectCorrectlyRounded(PlanAdd(shape));
}

TEST(AddCustom, AnyLengthTypeAndTuningIsExact) {
  Dice dice(6);
  constexpr DType kTypes[] = {DType::kFloat16, DType::kBfloat16, DType::kFloat32};
  for (int round = 0; round < 60; ++round) {
    const int64_t buffers = dice.UpTo(4);
    const Tuning tuning = {{"block_dim", dice.UpTo(round < 50 ? 5 : 200)},
                           {"tile_length", 16 * dice.UpTo(40)},
                           {"buffers", buffers},
                           {"preload", dice.UpTo(buffers)}};
    ExpectCorrectlyRounded(
        PlanAdd({dice.UpTo(20000)}, tuning, kTypes[round % 3], round % 2 == 0 ? "" : "ascend950"));
  }
}

TEST(AddCustom, RunsOnAtlasA3AndOnCoupledCores) {
  for (const char* device : {"ascend910_9391", "ascend910_9362", "ascend310b", "ascend310p"}) {
    for (const int64_t length : {0, 1, 15, 16, 17, 255, 257, 4099, 70001}) {
      for (const DType dtype : {DType::kFloat16, DType::kFloat32}) {
        ExpectCorrectlyRounded(PlanAdd({length}, {{"block_dim", 3}}, dtype, device));
      }
    }
  }
  EXPECT_THAT(RefusalBy([] { PlanAdd({64}, {}, DType::kBfloat16, "ascend310p"); }),
              HasSubstr("has no bfloat16"));
}

TEST(AddCustom, SaysWhyItRefuses) {
  const auto refusal = [](const Shape& shape, const Tuning& tuning, DType dtype = DType::kFloat16) {
    return RefusalBy([&] { PlanAdd(shape, tuning, dtype); });
  };
  EXPECT_THAT(refusal({4, -1}, {}), HasSubstr("0 or more, not [4,-1]"));
  EXPECT_THAT(refusal({64}, {}, DType::kInt32), HasSubstr("or float32, not int32"));
  EXPECT_THAT(refusal({64}, {{"tile_length", 24}}), HasSubstr("multiple of 16, not 24"));
  EXPECT_THAT(refusal({64}, {{"preload", 3}, {"buffers", 2}}), HasSubstr("as many buffers"));
  EXPECT_THAT(refusal({1 << 20}, {{"tile_length", 16384}}),
              HasSubstr("196864 bytes of UB, which holds 196608"));
}

TEST(AddCustom, DoubleBufferingOverlapsPipesAndTooManyProgramsCostTime) {
  EXPECT_LT(ColdAddTime(1 << 20, {{"block_dim", 2}}),
            0.9 * ColdAddTime(1 << 20, {{"block_dim", 2}, {"buffers", 1}}));
  EXPECT_GT(ColdAddTime(1 << 22, {{"block_dim", 4800}}),
            2 * ColdAddTime(1 << 22, {{"block_dim", 48}}));
}

TEST(AddCustom, TheDefaultBlockCountIsWithinATenthOfTheBest) {
  for (const int64_t length : {1 << 14, 200000, 1 << 20, 1 << 22}) {
    for (const int64_t blocks : {1, 4, 8, 12, 24, 48}) {
      EXPECT_LT(ColdAddTime(length, {}), 1.1 * ColdAddTime(length, {{"block_dim", blocks}}))
          << length << " elements on " << blocks;
    }
  }
}

TEST(AddCustom, WarmBeatsColdOnlyWhenTheTensorsFitL2) {
  const auto gain = [](int64_t length) {
    const CaseTiming timing = TimingOf(PlanAdd({length}));
    return TotalMicroseconds(timing.cold) / TotalMicroseconds(timing.warm);
  };
  EXPECT_GT(gain(1 << 24), 1.3);
  EXPECT_LT(gain(1 << 27), 1.01);
}

TEST(AddCustom, ALargeAddReachesNineTenthsOfTheBandwidth) {
  const Plan plan = PlanAdd({1 << 27});
  const double bytes_per_ns =
      3.0 * plan.param.outputs[0].shape[0] * 2 / TotalMicroseconds(TimingOf(plan).warm) / 1000;
  const double bandwidth = plan.param.device.timing->memory.read_gb_per_s;
  EXPECT_GT(bytes_per_ns, 0.9 * bandwidth);
  EXPECT_LE(bytes_per_ns, std::max(bandwidth, plan.param.device.timing->memory.write_gb_per_s));
}

}  // namespace
}  // namespace tilebench::addcustom
