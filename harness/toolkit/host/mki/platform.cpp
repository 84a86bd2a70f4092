#include <algorithm>

#include "platform/platform_info.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/toolkit/host/mki/helpers.h"

namespace Mki {
namespace {

using tilebench::host::ProcessPlatform;

uint64_t CoreSpec(const char* key) { return ProcessPlatform().NumberAt("AICoreSpec", key); }

}  // namespace

PlatformInfo& PlatformInfo::Instance() {
  static PlatformInfo instance;
  return instance;
}

uint32_t PlatformInfo::GetCoreNum(CoreType type) {
  return ProcessPlatform().GetCoreNumByType(type == CoreType::CORE_TYPE_VECTOR ? "VectorCore"
                                                                               : "AiCore");
}

uint64_t PlatformInfo::GetL2Size() { return ProcessPlatform().NumberAt("SoCInfo", "l2_size"); }
uint64_t PlatformInfo::GetL1Size() { return CoreSpec("l1_size"); }
uint64_t PlatformInfo::GetL0ASize() { return CoreSpec("l0_a_size"); }
uint64_t PlatformInfo::GetL0BSize() { return CoreSpec("l0_b_size"); }
uint64_t PlatformInfo::GetL0CSize() { return CoreSpec("l0_c_size"); }
uint64_t PlatformInfo::GetUbSize() { return CoreSpec("ub_size"); }

bool PlatformInfo::SupportL0c2out() {
  return ProcessPlatform().GetAICoreIntrinsicDtype().contains("Intrinsic_fix_pipe_l0c2out");
}

std::string PlatformInfo::GetPlatformName() {
  std::string name;
  ProcessPlatform().GetPlatformRes("version", "Short_SoC_version", name);
  return name == "Ascend910_93" ? "ascend910b" : tilebench::Lowercase(name);
}

PlatformType PlatformInfo::GetPlatformType() {
  constexpr std::string_view kNames[] = {"ascend310p", "ascend910", "ascend910b", "ascend310b",
                                         "ascend950"};
  return static_cast<PlatformType>(std::ranges::find(kNames, GetPlatformName()) - kNames);
}

}  // namespace Mki
