#include <gtest/gtest.h>

#include "tilebench/base/error.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {
namespace {

uint64_t MemorySize(const PlatformAscendC& platform, CoreMemType type) {
  uint64_t size = 0;
  platform.GetCoreMemSize(type, size);
  return size;
}

TEST(PlatformAscendC, DescribesTheNamedChip) {
  fe::PlatFormInfos b4("Ascend910B4");
  PlatformAscendC platform(&b4);
  EXPECT_EQ(platform.GetSocVersion(), SocVersion::ASCEND910B);
  EXPECT_EQ(platform.GetCoreNumAic(), 20);
  EXPECT_EQ(platform.GetCoreNum(), 40);
  EXPECT_EQ(platform.CalcTschNumBlocks(39, 20, 40), 20);
  EXPECT_EQ(platform.CalcTschNumBlocks(39, 0, 40), 39);
  EXPECT_EQ(MemorySize(platform, CoreMemType::L2), 96 << 20);
  EXPECT_EQ(MemorySize(platform, CoreMemType::UB), 196352);
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
  EXPECT_EQ(MemorySize(platform, CoreMemType::UB), 196352 - 16384);

  fe::PlatFormInfos newer("Ascend950PR_9589");
  EXPECT_EQ(PlatformAscendC(&newer).GetCurNpuArch(), NpuArch::DAV_3510);
  EXPECT_EQ(MemorySize(PlatformAscendC(&newer), CoreMemType::L0_C), 256 << 10);
}

TEST(PlatformAscendC, KnowsTheFamiliesOfLaterDevices) {
  fe::PlatFormInfos coupled("Ascend310P3");
  EXPECT_EQ(PlatformAscendC(&coupled).GetSocVersion(), SocVersion::ASCEND310P);
  EXPECT_EQ(PlatformAscendC(&coupled).GetCoreNum(), 8);
  EXPECT_EQ(MemorySize(PlatformAscendC(&coupled), CoreMemType::UB), 256 << 10);
  fe::PlatFormInfos a3("Ascend910_9392");
  EXPECT_EQ(PlatformAscendC(&a3).GetCoreNumAic(), 24);
}

TEST(PlatformAscendC, RefusesOtherChips) {
  EXPECT_THROW(fe::PlatFormInfos("Ascend610"), tilebench::InputError);
  EXPECT_THROW(fe::PlatFormInfos("mt7004"), tilebench::InputError);
}

}  // namespace
}  // namespace platform_ascendc
