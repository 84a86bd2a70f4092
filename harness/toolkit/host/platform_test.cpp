#include <gtest/gtest.h>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/chip/device/device_file.h"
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

TEST(PlatFormInfos, KnowsAnA3ByWhatItsFileExtendsOrSays) {
  const tilebench::TemporaryFolder folder;
  const auto family = [&](const std::string& text) {
    const std::string file = folder.path() / "mine.json";
    tilebench::WriteFileAtomically(file, text);
    std::string value;
    fe::PlatFormInfos(file).GetPlatformRes("version", "Short_SoC_version", value);
    return value;
  };
  EXPECT_EQ(family(R"({"format": 1, "extends": "ascend910_9362"})"), "Ascend910_93");
  EXPECT_EQ(family(tilebench::FormatDevice(tilebench::LoadDevice(folder.path() / "mine.json"))),
            "Ascend910_93");
  EXPECT_EQ(family(R"({"format": 1, "extends": "ascend910b3"})"), "Ascend910B");
  EXPECT_EQ(family(R"({"format": 1, "extends": "ascend910b3", "soc": "ascend910_93"})"),
            "Ascend910_93");
}

TEST(PlatFormInfos, AnswersByTheKeysOfThePlatformFiles) {
  const auto text = [](const char* soc, const char* label, const char* key) {
    std::string value = "absent";
    fe::PlatFormInfos(soc).GetPlatformRes(label, key, value);
    return value;
  };
  const char* const intrinsics = "AICoreintrinsicDtypeMap";
  EXPECT_EQ(text("ascend910b4", "version", "SoC_version"), "Ascend910B4");
  EXPECT_EQ(text("ascend910_9362", "version", "Short_SoC_version"), "Ascend910_93");
  EXPECT_EQ(text("ascend910b4", "AICoreSpec", "cube_freq"), "1650");
  EXPECT_EQ(text("ascend910b4", "AICoreSpec", "ub_size"), "196608");
  EXPECT_EQ(text("ascend910b4", intrinsics, "Intrinsic_fix_pipe_l0c2out"), "f16,f32,s32");
  EXPECT_EQ(text("ascend310p", intrinsics, "Intrinsic_fix_pipe_l0c2out"), "absent");
  // Public tilings tell a 950 from a 910B by this type.
  EXPECT_EQ(text("ascend910b4", intrinsics, "Intrinsic_data_move_l12bt"), "f16,f32,s32");
  EXPECT_EQ(text("ascend950", intrinsics, "Intrinsic_data_move_l12bt"), "f16,f32,s32,bf16");
}

TEST(PlatFormInfos, TellsOtherCoreCountsThanTheDeviceHas) {
  tilebench::host::SetProcessPlatform(
      fe::PlatFormInfos(tilebench::LoadDevice("ascend910b4"), 3, 6));
  const PlatformAscendC& platform = *PlatformAscendCManager::GetInstance();
  EXPECT_EQ(platform.GetCoreNumAic(), 3);
  EXPECT_EQ(platform.GetCoreNumAiv(), 6);
  EXPECT_EQ(platform.CalcTschNumBlocks(7, 3, 6), 0);

  tilebench::host::SetProcessPlatform(fe::PlatFormInfos());
  EXPECT_EQ(platform.GetCoreNum(), 48);
  fe::PlatformInfo info;
  fe::OptionalInfo optional;
  fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(info, optional);
  EXPECT_EQ(info.str_info.short_soc_version, "Ascend910B");
  EXPECT_EQ(info.soc_info.ai_core_cnt, 24);
}

TEST(PlatformAscendC, RefusesOtherChips) {
  EXPECT_THROW(fe::PlatFormInfos("Ascend610"), tilebench::InputError);
  EXPECT_THROW(fe::PlatFormInfos("mt7004"), tilebench::InputError);
}

}  // namespace
}  // namespace platform_ascendc
