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

}  // namespace
}  // namespace tilebench
