#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "tilebench/base/parallel.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

// Terms of very different sizes, so that the sum depends on their order.
float AtomicTerm(int64_t block) {
  return std::ldexp(block % 2 == 0 ? 1.3F : -1.7F, block * 7 % 23);
}

float SumAtomically(int threads, uint64_t seed) {
  SetHostThreads(threads);
  TestChip chip;
  chip.Run(
      [&] {
        AscendC::Duplicate(UbTensor<float>(0), AtomicTerm(AscendC::GetBlockIdx()), 8);
        AscendC::SetAtomicAdd<float>();
        AscendC::DataCopy(chip.Global<float>(0), UbTensor<float>(0), 8);
      },
      {.block_dim = 100, .atomic_order_seed = seed});
  SetHostThreads(0);
  return chip.Host<float>(0)[0];
}

TEST(Launch, AtomicAddsLandInProgramOrderUnlessSeeded) {
  float in_order = 0;
  for (int block = 0; block < 100; ++block) in_order += AtomicTerm(block);
  EXPECT_EQ(SumAtomically(1, 0), in_order);
  EXPECT_EQ(SumAtomically(4, 0), in_order);
  std::set<float> sums;
  for (int seed = 1; seed < 6; ++seed) sums.insert(SumAtomically(2, seed));
  EXPECT_GT(sums.size(), 1);
  EXPECT_EQ(SumAtomically(1, 3), SumAtomically(4, 3));
}

TEST(Launch, AProgramSeesItsOwnAtomicAdds) {
  TestChip chip;
  chip.Run([&] {
    AscendC::SetAtomicAdd<float>();
    AscendC::DataCopy(chip.Global<float>(0), UbTensor<float>(0, Ramp(8, 2)), 8);
    EXPECT_EQ(chip.Global<float>(0).GetValue(0), 2);
  });
}

TEST(Launch, SyncAllHoldsEveryProgramAndNeedsThemAllResident) {
  TestChip chip;
  const auto pass_on = [&] {
    const int64_t block = AscendC::GetBlockIdx();
    chip.Global<int32_t>(0).SetValue(block, block + 1);
    AscendC::SyncAll();
    EXPECT_EQ(chip.Global<int32_t>(0).GetValue((block + 1) % 48), (block + 1) % 48 + 1);
  };
  EXPECT_EQ(chip.FirstFinding(pass_on, {.block_dim = 48}), "");
  EXPECT_THAT(chip.FirstFinding(pass_on, {.block_dim = 49}), HasSubstr("only 48 fit the chip"));
}

TEST(Launch, CubeAndVectorCoresTakeTurnsByCrossCoreFlags) {
  TestChip chip;
  const auto kernel = [&](int vector_signals) {
    const auto counter = chip.Global<int32_t>(0)[block_idx];
    if ASCEND_IS_AIC {
      for (int turn = 1; turn <= 3; ++turn) {
        counter.SetValue(0, turn);
        AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
        AscendC::CrossCoreWaitFlag(1);
      }
      return;
    }
    for (int turn = 1; turn <= vector_signals; ++turn) {
      AscendC::CrossCoreWaitFlag(0);
      EXPECT_EQ(counter.GetValue(0), turn);
      AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(1);
    }
  };
  EXPECT_EQ(chip.FirstFinding([&] { kernel(3); }, {LaunchKind::kMix, 30}), "");
  EXPECT_THAT(
      chip.FirstFinding([&] { kernel(2); }, {LaunchKind::kMix, 1}),
      HasSubstr("signal 3 of cross-core flag 1, which the vector core of block 0 never sends"));
}

TEST(Launch, NoProgramSeesWhatAnEarlierOneLeftInUb) {
  TestChip().Run(
      [] {
        EXPECT_EQ(UbTensor<int32_t>(1).GetValue(5), -1);
        UbTensor<int32_t>(1).SetValue(5, 7);
      },
      {.block_dim = 60});
}

TEST(Launch, AFaultOfEveryProgramIsReportedOnce) {
  const Trace trace =
      TestChip().Run([] { AscendC::Duplicate(UbTensor<float>(12), 0, 1); }, {.block_dim = 5});
  ASSERT_EQ(trace.findings.size(), 1);
  EXPECT_THAT(trace.findings[0].message,
              HasSubstr("196612 bytes of UB, which holds 196608 (likewise in 5"));
  EXPECT_FALSE(trace.completed);
}

TEST(Launch, ARunOfScalarAccessesIsOneEvent) {
  const Trace trace = TestChip().Run([] {
    for (int i = 0; i < 100; ++i) UbTensor<float>(1)(i) = UbTensor<float>(0)(i);
  });
  ASSERT_EQ(trace.programs[0].events.size(), 1);
  EXPECT_EQ(trace.programs[0].events[0].m, 200);
  EXPECT_EQ(trace.programs[0].regions.size(), 2);
}

TEST(Launch, TimingOnlyGivesUpWhenTheKernelLooksAtData) {
  TestChip chip;
  chip.arena.Conceal(chip.arena.allocations()[0]);
  const auto completes = [&](const std::function<void()>& kernel) {
    return LaunchKernel(chip.device, chip.arena, {.block_dim = 4, .timing_only = true}, kernel)
        .has_value();
  };
  EXPECT_TRUE(completes([&] { AscendC::DataCopy(UbTensor<float>(0), chip.Global<float>(0), 64); }));
  EXPECT_TRUE(completes([&] { chip.Global<float>(1).GetValue(0); }));
  EXPECT_FALSE(completes([&] { chip.Global<float>(0).GetValue(0); }));
  EXPECT_FALSE(completes([] { UbTensor<float>(0).GetValue(0); }));
  EXPECT_FALSE(completes([&] { AscendC::Duplicate(UbTensor<float>(0), *chip.Host<float>(0), 1); }));
}

}  // namespace
}  // namespace tilebench
