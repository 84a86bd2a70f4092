// A debugger sees every instruction go the long way: through Issue, and into a trace of its own.
// Without one, the same kernel must leave the same trace, findings and bytes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "tilebench/base/parallel.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

class IdleDebugger : public Debugger {
  [[nodiscard]] int FirstBlock() const override { return 0; }
  void OnResume(Program& /*program*/) override {}
  void OnEvent(const Program& /*program*/) override {}
  void OnFinding(const Finding& /*finding*/) override {}
};

template <typename Items>
std::string BytesOf(const Items& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]};
}

// Runs it both ways, and gives the quick way's trace.
Trace ExpectSameBothWays(const std::function<void(const TestChip&)>& kernel, int blocks) {
  SetHostThreads(1);  // so that each block has the one before as its leader
  IdleDebugger debugger;
  std::vector<std::string> results[2];
  Trace trace;
  for (const bool is_quick : {false, true}) {
    TestChip chip;
    std::mt19937 random(1);
    for (int64_t i = 0; i < TestChip::kTensorBytes / 2; ++i) {
      chip.Host<half>(0)[i] = static_cast<half>(static_cast<float>(random() % 4096) / 1024 - 2);
    }
    trace = chip.Run([&] { kernel(chip); }, {.block_dim = blocks,
                                             .debugger = is_quick ? nullptr : &debugger,
                                             .waived = FindingKinds().set()});
    std::vector<std::string>& seen = results[is_quick ? 1 : 0];
    for (const Finding& finding : trace.findings) seen.push_back(finding.message);
    for (const ProgramTrace& program : trace.programs) {
      seen.insert(seen.end(), {BytesOf(program.events), BytesOf(program.local_regions),
                               BytesOf(program.outer_regions)});
    }
    seen.emplace_back(chip.Host<char>(1), TestChip::kTensorBytes);
  }
  SetHostThreads(0);
  EXPECT_TRUE(trace.completed);
  EXPECT_TRUE(results[0] == results[1]);
  return trace;
}

// On operands that coincide, overlap, lie apart, are misaligned or pass their buffer's end.
template <typename T>
void CallAtRandom(const TestChip& chip, std::mt19937& random) {
  constexpr int kLength = 512;
  AscendC::TPipe pipe;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue;
  AscendC::TBuf<> buffers[2];
  pipe.InitBuffer(queue, 1, kLength * sizeof(T));
  for (auto& buffer : buffers) pipe.InitBuffer(buffer, kLength * sizeof(T));
  const AscendC::LocalTensor<T> tensors[] = {queue.AllocTensor<T>(), buffers[0].Get<T>(),
                                             buffers[1].Get<T>()};
  for (const auto& tensor : tensors) AscendC::DataCopy(tensor, chip.Global<T>(0), kLength);
  const auto any = [&] {
    constexpr int kOffsets[] = {0, 0, 0, 0, 16, 128, 256, 1};
    return tensors[random() % 3][kOffsets[random() % 8]];
  };
  for (int call = 0; call < 60; ++call) {
    const int count = 1 + random() % 300;
    const AscendC::LocalTensor<T> d = any();
    const AscendC::LocalTensor<T> a = any();
    const AscendC::LocalTensor<T> b = any();
    if (call == 50) queue.FreeTensor(tensors[0]);
    // clang-format off
    switch (random() % 9) {
      case 0: AscendC::Add(d, a, b, count); break;
      case 1: AscendC::Axpy(d, a, T(0.5F), count); break;
      case 2: AscendC::Rsqrt(d, a, count); break;
      case 3: AscendC::Cast(d.template ReinterpretCast<int32_t>(), a, AscendC::RoundMode::CAST_RINT, count); break;
      case 4: AscendC::ReduceSum(d, a, b, count); break;
      case 5: AscendC::ReduceMax(d, a, b, count, count % 2 == 0); break;
      case 6: AscendC::DataCopy(d, chip.Global<T>(0)[count], count); break;
      case 7: AscendC::DataCopyPad(d, chip.Global<T>(3), {1, 32U * (count % 5), 0, 0, 0}, {}); break;
      default: d.SetValue(count, a.GetValue(0));
    }
    // clang-format on
    AscendC::DataCopy(chip.Global<T>(1)[call * kLength], tensors[call % 3], kLength);
  }
}

TEST(QuickIssue, TracesAndComputesAsTheLongWayDoes) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Trace trace = ExpectSameBothWays(
        [&](const TestChip& chip) {
          std::mt19937 random(seed);
          seed % 2 == 0 ? CallAtRandom<half>(chip, random) : CallAtRandom<float>(chip, random);
        },
        1);
    EXPECT_THAT(trace.findings, testing::Not(testing::IsEmpty()));
  }
}

TEST(QuickIssue, RestoresTheEventsOfAProgramThatLeavesItsLeader) {
  enum Way : uint8_t { kSame, kOtherOperand, kOtherCall, kShorter, kLonger, kScalarLoop, kYields };
  constexpr Way kWays[] = {kSame,       kSame,       kOtherOperand, kSame,   kOtherCall,
                           kSame,       kShorter,    kSame,         kLonger, kSame,
                           kScalarLoop, kScalarLoop, kYields};
  const Trace trace = ExpectSameBothWays(
      [&](const TestChip& chip) {
        const int64_t block = AscendC::GetBlockIdx();
        const Way way = kWays[block];
        const AscendC::LocalTensor<half> row = UbTensor<half>(0);
        for (int i = 0; i < 200 + (way == kLonger ? 1 : 0) - (way == kShorter ? 1 : 0); ++i) {
          const auto now = [&](Way which) { return way == which && i == 150; };
          AscendC::DataCopy(row, chip.Global<half>(0)[(block * 256 + i) * 64], 64);
          AscendC::Adds(row, row, row.GetValue(now(kOtherOperand) ? 1 : 0), 64);
          now(kOtherCall) ? AscendC::Abs(row, row, 64) : AscendC::Relu(row, row, 64);
          for (int j = 0; now(kScalarLoop) && j < 30'000; ++j) {
            row.SetValue(64 + int64_t{j} * j % 4001 * 2, j % 7);
          }
          if (now(kYields)) Program::Current().Yield();
          AscendC::DataCopy(chip.Global<half>(1)[(block * 256 + i) * 64], row, 64);
        }
      },
      std::ssize(kWays));
  const auto share = [&](int a, int b) {
    return trace.programs[a].events.identity() == trace.programs[b].events.identity();
  };
  EXPECT_TRUE(share(0, 1) && share(0, 3) && share(0, 9) && share(10, 11) && share(0, 12));
  EXPECT_FALSE(share(0, 2) || share(0, 4) || share(0, 6) || share(0, 8));
  EXPECT_GT(trace.programs[10].events.size(), 5000);
}

}  // namespace
}  // namespace tilebench
