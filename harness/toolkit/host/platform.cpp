#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <mutex>
#include <optional>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/chip/device/architecture.h"
#include "tiling/platform/platform_ascendc.h"

namespace fe {
namespace {

std::string DeviceOfSoc(const std::string& soc) {
  std::string name = soc;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (!name.starts_with("ascend") || name.ends_with(".json")) return soc;
  // Chips that differ only in what a tiling cannot see, or that have one device for the family.
  constexpr std::pair<const char*, const char*> kFamilies[] = {
      {"ascend950", "ascend950"},           {"ascend910_95", "ascend950"},
      {"ascend310p", "ascend310p"},         {"ascend310b", "ascend310b"},
      {"ascend910_9392", "ascend910_9391"}, {"ascend910_9382", "ascend910_9381"}};
  for (const auto& [prefix, device] : kFamilies) {
    if (name.starts_with(prefix)) return device;
  }
  if (name == "ascend910_93") return "ascend910_9381";
  return name == "ascend910b" ? "ascend910b2" : name;
}

}  // namespace

PlatFormInfos::PlatFormInfos(const std::string& soc)
    : device_(tilebench::LoadDevice(DeviceOfSoc(soc))) {
  if (device_.is_dsp()) {
    throw tilebench::InputError(fmt::format("{} is a DSP; name an Ascend chip", device_.name));
  }
}

}  // namespace fe

namespace platform_ascendc {

using tilebench::CoreKind;
using tilebench::Space;

SocVersion PlatformAscendC::GetSocVersion() const {
  const std::map<std::string, SocVersion> versions = {{"ASCEND910B", SocVersion::ASCEND910B},
                                                      {"ASCEND310P", SocVersion::ASCEND310P},
                                                      {"ASCEND310B", SocVersion::ASCEND310B},
                                                      {"ASCEND950", SocVersion::ASCEND950}};
  const auto found = versions.find(info_->device().table->platform.soc_version);
  return found == versions.end() ? SocVersion::RESERVED_VERSION : found->second;
}

NpuArch PlatformAscendC::GetCurNpuArch() const {
  return static_cast<NpuArch>(info_->device().architecture);
}

uint32_t PlatformAscendC::GetCoreNumAic() const { return info_->device().cores(CoreKind::kCube); }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return info_->device().cores(CoreKind::kVector); }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum,
                                            uint32_t aivCoreNum) const {
  if (aicCoreNum == 0 || aicCoreNum > aivCoreNum) return sliceNum;
  return tilebench::CeilDiv(sliceNum, aivCoreNum / aicCoreNum);
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
  const tilebench::Device& device = info_->device();
  const int64_t withheld = device.table->platform.withheld_bytes;
  const auto bytes = [&]() -> int64_t {
    switch (memType) {
      case CoreMemType::L0_A:
        return device.capacity(Space::kL0A);
      case CoreMemType::L0_B:
        return device.capacity(Space::kL0B);
      case CoreMemType::L0_C:
        return device.capacity(Space::kL0C);
      case CoreMemType::L1:
        return device.capacity(Space::kL1) - withheld;
      case CoreMemType::L2:
        return device.l2_bytes();
      case CoreMemType::UB:
        return device.capacity(Space::kUb) - withheld - reserved_ub_;
      case CoreMemType::HBM:
        return device.capacity(Space::kGm);
      case CoreMemType::FB:
        return device.table->copies.scale_buffer_bytes;
      case CoreMemType::BT:
        return device.capacity(Space::kBiasTable);
      default:
        return 0;
    }
  };
  size = std::max<int64_t>(bytes(), 0);
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
  const tilebench::Architecture::Platform& platform = info_->device().table->platform;
  bwSize = 0;
  if (memType == CoreMemType::L2) bwSize = platform.l2_bytes_per_cycle;
  if (memType == CoreMemType::HBM) bwSize = platform.memory_bytes_per_cycle;
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
  constexpr uint64_t kLeastBytes = 8 << 10;  // each size is twice the one before
  reserved_ub_ = kLeastBytes << static_cast<int>(size);
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const {
  return info_->device().table->platform.workspace_bytes;
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* customSocVersion) {
  static std::mutex mutex;
  static std::optional<fe::PlatFormInfos> chip;
  static std::optional<PlatformAscendC> platform;
  const std::scoped_lock lock(mutex);
  if (!platform) {
    try {
      platform.emplace(customSocVersion ? &chip.emplace(customSocVersion) : &chip.emplace());
    } catch (const tilebench::InputError& error) {
      fmt::print(stderr, "PlatformAscendCManager: {}\n", error.what());
      return nullptr;
    }
  }
  return &*platform;
}

}  // namespace platform_ascendc
