#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "tilebench/base/parallel.h"
#include "tilebench/base/test_dice.h"
#include "tilebench/chip/emulator/program.h"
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

TEST(Launch, TheFirstFaultEndsItWithAnyNumberOfThreads) {
  for (const int threads : {1, 4}) {
    SetHostThreads(threads);
    TestChip chip;
    const LaunchResult result = *LaunchKernel(chip.device, chip.arena, {.block_dim = 40}, [] {
      const int64_t block = AscendC::GetBlockIdx();
      AscendC::printf("%d ", static_cast<int>(block));
      while (AscendC::GetBlockIdx() > 2) AscendC::Duplicate(UbTensor<float>(0), 0, 1);
      if (block == 2) AscendC::Duplicate(UbTensor<float>(12), 0, 1);
    });
    ASSERT_EQ(result.trace.findings.size(), 1);
    EXPECT_THAT(result.trace.findings[0].message,
                testing::EndsWith("block 2: this needs 196612 bytes of UB, which holds 196608"));
    EXPECT_EQ(result.printed, "0 1 2 ");
    EXPECT_THAT(result.trace.programs[3].events, testing::IsEmpty());
    EXPECT_FALSE(result.trace.completed);
  }
  SetHostThreads(0);
}

TEST(Launch, AnEndlessLoopIsATimeoutWithinItsBudgetOfTrace) {
  TestChip chip;
  size_t most_events = 0;
  const LaunchResult result =
      *LaunchKernel(chip.device, chip.arena, {.trace_budget = 1 << 20}, [&] {
        Program& program = Program::Current();
        while (true) {
          program.Issue({.opcode = Opcode::kBarrierAll});
          most_events = std::max(most_events, program.trace().events.size());
        }
      });
  EXPECT_EQ(result.trace.findings.at(0).kind, FindingKind::kTimeout);
  EXPECT_TRUE(result.over_budget);
  EXPECT_LT(most_events * sizeof(Event), 2 << 20);
}

TEST(Launch, EachArrayThatALoopWalksIsOneEvent) {
  const auto events_of = [](const std::function<void(int)>& step) {
    const Trace trace = TestChip().Run([&] {
      for (int i = 0; i < 100; ++i) step(i);
    });
    uint32_t accesses = 0;
    for (const Event& event : trace.programs[0].events) accesses += event.m;
    EXPECT_EQ(accesses, 200);
    return trace.programs[0].events.size();
  };
  EXPECT_EQ(events_of([](int i) { UbTensor<float>(1)(i) = UbTensor<float>(0)(i); }), 2);
  EXPECT_EQ(events_of([](int i) { UbTensor<float>(1)(99 - i) = UbTensor<float>(0)(7 * i); }), 2);
  EXPECT_EQ(events_of([](int i) { UbTensor<float>(0)(i + 1) = UbTensor<float>(0)(i); }), 2);
}

// Merging must keep exactly which bytes are written, and which are read before that.
TEST(Launch, MergedScalarAccessesKeepWhatTheChecksNeed) {
  Dice dice(5);
  for (int round = 0; round < 300; ++round) {
    struct Walk {
      bool writes;
      int64_t start;
      int64_t step;
    };
    std::vector<Walk> walks(dice.Between(1, 20));
    for (Walk& walk : walks) {
      walk = {dice.Between(0, 1) == 1, dice.Between(100, 130), dice.Between(-4, 4)};
    }
    std::set<int64_t> written[2];  // by the kernel, and by its trace
    std::set<int64_t> read_first[2];
    const auto note = [&](int who, bool writes, int64_t index) {
      if (writes) written[who].insert(index);
      if (!writes && !written[who].contains(index)) read_first[who].insert(index);
    };
    const Trace trace = TestChip().Run([&] {
      for (int64_t i = 0; i < 20; ++i) {
        for (const Walk& walk : walks) {
          const int64_t index = walk.start + i * walk.step;
          Program::Current().AccessScalar(
              {.origin = round % 2 == 0 ? &walk : nullptr},
              {{Space::kUb, 4 * index}, walk.writes ? Access::kWrite : Access::kRead, {4}});
          note(0, walk.writes, index);
        }
      }
    });
    for (const Region& region : trace.programs[0].local_regions) {
      ForEachRow({region.row_bytes, region.rows, region.row_pitch}, [&](int64_t row) {
        for (int64_t at = 0; at < region.row_bytes; at += 4) {
          note(1, region.access == Access::kWrite, (region.offset + row + at) / 4);
        }
      });
    }
    ASSERT_EQ(written[0], written[1]) << round;
    ASSERT_EQ(read_first[0], read_first[1]) << round;
  }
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
