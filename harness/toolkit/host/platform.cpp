#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <optional>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tiling/platform/platform_ascendc.h"

namespace fe {
namespace {

std::string DeviceOfSoc(const std::string& soc) {
  std::string name = soc;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (!name.starts_with("ascend") || name.ends_with(".json")) return soc;
  if (name.starts_with("ascend950") || name.starts_with("ascend910_95")) return "ascend950";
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
  return GetCurNpuArch() == NpuArch::DAV_3510 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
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
  // BT, FB and what the framework keeps of L1 and UB are from the vendor's architecture guide.
  const bool is_a2 = GetCurNpuArch() == NpuArch::DAV_2201;
  const int64_t withheld = is_a2 ? 256 : 0;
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
        return is_a2 ? 2048 : 4096;
      case CoreMemType::BT:
        return is_a2 ? 1024 : 4096;
      default:
        return 0;
    }
  };
  size = std::max<int64_t>(bytes(), 0);
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
  // The nominal rates of the vendor's platform files, which no timing here is based on.
  const bool is_a2 = GetCurNpuArch() == NpuArch::DAV_2201;
  bwSize = 0;
  if (memType == CoreMemType::L2) bwSize = is_a2 ? 110 : 100;
  if (memType == CoreMemType::HBM) bwSize = is_a2 ? 32 : 31;
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
  constexpr uint64_t kLeastBytes = 8 << 10;  // each size is twice the one before
  reserved_ub_ = kLeastBytes << static_cast<int>(size);
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return 16 << 20; }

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
