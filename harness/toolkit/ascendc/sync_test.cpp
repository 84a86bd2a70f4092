#include <gmock/gmock.h>

#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

TEST(Mailboxes, BlocksThatTakeTurnsDoNotRace) {
  for (const bool waits : {true, false}) {
    TestChip chip;
    const auto number = chip.Global<int32_t>(0);
    const auto kernel = [&] {
      if (waits) AscendC::WaitPreBlock(number, {});
      if (waits || block_idx == 0) {
        number.SetValue(0, block_idx == 0 ? 0 : 10 * number.GetValue(0) + block_idx);
      } else {
        (void)number.GetValue(0);
      }
      using enum AscendC::CacheLine;
      AscendC::DataCacheCleanAndInvalid<int32_t, SINGLE_CACHE_LINE>(number);
      AscendC::NotifyNextBlock(number, {});
    };
    // On one core, or the kernel's race would be one between the host's threads as well.
    const Trace trace = chip.Run(kernel, {.block_dim = 5, .cores = waits ? 5 : 1});
    EXPECT_EQ(FindHazards({&trace, 1}).empty(), waits);
    EXPECT_EQ(*chip.Host<int32_t>(0), waits ? 1234 : 0);
  }
}

TEST(Mailboxes, TheFirstBlocksWaitOrdersItsPipesToo) {
  TestChip chip;
  const Trace trace = chip.Run([&] {
    AscendC::Duplicate(UbTensor<float>(0), 1, 8);
    AscendC::WaitPreBlock({}, {});
    AscendC::DataCopy(chip.Global<float>(0), UbTensor<float>(0), 8);
  });
  EXPECT_THAT(FindHazards({&trace, 1}), testing::IsEmpty());
}

TEST(Mailboxes, AWaitNeedsTheSameBlockAndEvent) {
  const auto finding = [](int event) {
    TestChip chip;
    std::fill_n(chip.Host<int32_t>(0), 64, 0);
    const auto kernel = [&] {
      const auto call = block_idx == 1 ? AscendC::IBSet<> : AscendC::IBWait<>;
      call(chip.Global<int32_t>(0), UbTensor<int32_t>(0), 1, block_idx == 1 ? 0 : event);
    };
    return chip.FirstFinding(kernel, {.block_dim = 2});
  };
  EXPECT_EQ(finding(0), "");
  EXPECT_THAT(finding(1), HasSubstr("deadlock"));
}

TEST(SoftwareBarrier, JoinsOnlyTheCoresThatItNames) {
  TestChip chip;
  std::fill_n(chip.Host<int32_t>(0), 16, 0);
  const auto kernel = [&] {
    if (block_idx >= 2) return;
    AscendC::WriteGmByPassDCache(chip.Host<int32_t>(1) + block_idx, 10 + block_idx);
    AscendC::SyncAll(chip.Global<int32_t>(0), UbTensor<int32_t>(0), 2);
    EXPECT_EQ(AscendC::ReadGmByPassDCache(chip.Host<int32_t>(1) + 1 - block_idx), 11 - block_idx);
  };
  const Trace trace = chip.Run(kernel, {.block_dim = 4});
  EXPECT_THAT(FindHazards({&trace, 1}), testing::IsEmpty());
}

TEST(Workspace, BeginsWithTheSystemsPartOnlyIfTheLaunchSaysSo) {
  TestChip chip;
  auto* const workspace = chip.Host<uint8_t>(0);
  uintptr_t user = 0;
  const auto kernel = [&] {
    user = reinterpret_cast<uintptr_t>(AscendC::GetUserWorkspace(workspace));
  };
  chip.Run(kernel);
  EXPECT_EQ(user - reinterpret_cast<uintptr_t>(workspace), 0);
  chip.Run(kernel, {.system_workspace = workspace});
  EXPECT_EQ(user - reinterpret_cast<uintptr_t>(workspace), 16 << 20);
}

}  // namespace
}  // namespace tilebench
