// A high-level call is one event, and takes the time of the basic calls that it stands for.
#include <gmock/gmock.h>

#include "tilebench/chip/timing/timing.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using AscendC::PipeBarrier;

struct CallCycles {
  double core;    // from the program's start to its end, less an empty one's
  double vector;  // busy
};

CallCycles CyclesOf(const std::function<void()>& kernel, const std::string& name = "ascend910b2") {
  TestChip chip(name);
  const auto time = [&](const std::function<void()>& body) {
    const Trace trace = chip.Run(body);
    EXPECT_THAT(trace.findings, testing::IsEmpty());
    const LaunchTiming timing = TimeLaunches({&trace, 1}, chip.device).warm[0];
    EXPECT_TRUE(timing.completed);
    return timing.on(CoreKind::kVector);
  };
  const CoreTimes times = time(kernel);
  return {(times.core_us - time([] {}).core_us) * chip.device.clock_mhz,
          times.busy_us[static_cast<int>(Pipe::kVector)] * chip.device.clock_mhz};
}

AscendC::LocalTensor<uint8_t> ScratchOfBytes(int bytes) {
  return {AscendC::TPosition::VECCALC, 4 * kSlotBytes, static_cast<uint32_t>(bytes)};
}

template <typename T = float>
std::function<void()> SineOf(int count, int scratch_bytes = 4 * kSlotBytes) {
  return
      [=] { AscendC::Sin(UbTensor<T>(1), UbTensor<T>(0), ScratchOfBytes(scratch_bytes), count); };
}

TEST(LibraryTime, ACallCostsWhatItsBasicCallsDo) {
  for (const int count : {64, 4096}) {
    const CallCycles call =
        CyclesOf([&] { AscendC::Silu(UbTensor<float>(1), UbTensor<float>(0), count); });
    const CallCycles basic = CyclesOf([&] {
      const auto x = UbTensor<float>(0);
      const auto y = UbTensor<float>(1);
      AscendC::Muls(y, x, -1.0F, count);
      PipeBarrier<PIPE_V>();
      AscendC::Exp(y, y, count);
      PipeBarrier<PIPE_V>();
      AscendC::Adds(y, y, 1.0F, count);
      PipeBarrier<PIPE_V>();
      AscendC::Div(y, x, y, count);
      PipeBarrier<PIPE_V>();
    });
    EXPECT_NEAR(call.vector, basic.vector, 0.01 * basic.vector) << count;
    EXPECT_NEAR(call.core, basic.core, 0.02 * basic.core) << count;
  }
}

TEST(LibraryTime, StartUpsDominateAShortCall) {
  EXPECT_GT(CyclesOf(SineOf(64)).vector, 27 * 22);
  EXPECT_LT(CyclesOf(SineOf(256)).vector, 1.2 * CyclesOf(SineOf(64)).vector);
}

TEST(LibraryTime, HalvesAreWorkedOnAsFloats) {
  EXPECT_GT(CyclesOf(SineOf<half>(2048)).vector, CyclesOf(SineOf(2048)).vector);
}

TEST(LibraryTime, LittleScratchRepeatsTheSequence) {
  constexpr int kScratchFor256 = 3 * 256 * sizeof(float);
  EXPECT_NEAR(CyclesOf(SineOf(2048, kScratchFor256)).vector, 8 * CyclesOf(SineOf(256)).vector, 1);
}

TEST(LibraryTime, InRegistersThereIsOneStartUp) {
  EXPECT_LT(CyclesOf(SineOf(64), "ascend950").vector, 100);
}

TEST(LibraryTime, ASoftmaxRepeatsForEachPieceOfItsTiling) {
  const auto softmax = [](uint32_t rows, uint32_t at_a_time) {
    return CyclesOf([=] {
             AscendC::SoftMax(UbTensor<float>(1), UbTensor<float>(0), ScratchOfBytes(kSlotBytes),
                              {.srcM = rows, .srcK = 128, .splitM = at_a_time});
           })
        .vector;
  };
  EXPECT_NEAR(softmax(32, 8), 4 * softmax(8, 8), 1);
  EXPECT_LT(softmax(32, 32), 0.6 * softmax(32, 8));
}

// Scalar work after a call overlaps only what is left of it when the scalar unit is free.
TEST(LibraryTime, AFullQueueOrAWaitHoldsTheScalarUnit) {
  const auto overlap = [](const std::function<void()>& call) {
    const auto work = [] {
      for (int i = 0; i < 2000; ++i) UbTensor<float>(3).SetValue(i, 0);
    };
    const double both = CyclesOf([&] { call(), work(); }).core;
    const double alone = CyclesOf(call).core;
    return (alone + CyclesOf(work).core - both) / alone;
  };
  EXPECT_GT(overlap([] { AscendC::Silu(UbTensor<float>(1), UbTensor<float>(0), 4096); }), 0.9);
  EXPECT_LT(overlap(SineOf(4096, kSlotBytes)), 0.3);
  EXPECT_LT(overlap([] {
              AscendC::RmsNorm(UbTensor<float>(1), UbTensor<float>(0), UbTensor<float>(2),
                               ScratchOfBytes(2 * kSlotBytes), 1e-6F,
                               {.bLength = 1, .sLength = 1, .hLength = 4096});
            }),
            0.5);
}

}  // namespace
}  // namespace tilebench
