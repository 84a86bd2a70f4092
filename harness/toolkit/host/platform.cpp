#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/chip/device/architecture.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {

SocVersion PlatformAscendC::GetSocVersion() const {
  const std::map<std::string, SocVersion> versions = {
      {"Ascend910", SocVersion::ASCEND910},     {"Ascend910B", SocVersion::ASCEND910B},
      {"Ascend910_93", SocVersion::ASCEND910B}, {"Ascend310P", SocVersion::ASCEND310P},
      {"Ascend310B", SocVersion::ASCEND310B},   {"Ascend950", SocVersion::ASCEND950}};
  std::string family;
  info_->GetPlatformRes("version", "Short_SoC_version", family);
  const auto found = versions.find(family);
  return found == versions.end() ? SocVersion::RESERVED_VERSION : found->second;
}

NpuArch PlatformAscendC::GetCurNpuArch() const {
  return static_cast<NpuArch>(info_->NumberAt("version", "NpuArch"));
}

uint32_t PlatformAscendC::GetCoreNumAic() const { return info_->GetCoreNumByType("AiCore"); }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return info_->GetCoreNumByType("VectorCore"); }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum,
                                            uint32_t aivCoreNum) const {
  if (aicCoreNum == 0 || aicCoreNum > aivCoreNum) return sliceNum;
  const uint32_t vectors_per_cube = aivCoreNum / aicCoreNum;
  const uint32_t blocks = tilebench::CeilDiv(sliceNum, vectors_per_cube);
  return vectors_per_cube == 2 && blocks > aicCoreNum ? 0 : blocks;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
  info_->GetLocalMemSize(static_cast<fe::LocalMemType>(memType), size);
  const uint64_t withheld = device().table->platform.withheld_bytes;
  if (memType == CoreMemType::L1) size -= std::min(size, withheld);
  if (memType == CoreMemType::UB) size -= std::min(size, withheld + reserved_ub_);
  if (memType == CoreMemType::FB) size = info_->NumberAt("AICoreSpec", "fb0_size");
  if (memType == CoreMemType::BT) size = info_->NumberAt("AICoreSpec", "bt_size");
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
  info_->GetLocalMemBw(static_cast<fe::LocalMemType>(memType), bwSize);
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
  constexpr uint64_t kLeastBytes = 8 << 10;  // each size is twice the one before
  reserved_ub_ = kLeastBytes << static_cast<int>(size);
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const {
  return info_->device().table->platform.workspace_bytes;
}

uint32_t PlatformAscendC::GetVecRegLen() const {
  return info_->NumberAt("AICoreSpec", "vector_reg_width");
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* customSocVersion) {
  try {
    static PlatformAscendC platform(&tilebench::host::ProcessPlatform(customSocVersion));
    return &platform;
  } catch (const tilebench::InputError& error) {
    fmt::print(stderr, "PlatformAscendCManager: {}\n", error.what());
    return nullptr;
  }
}

}  // namespace platform_ascendc
