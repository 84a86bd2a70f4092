#include "tilebench/toolkit/project/chip_names.h"

#include "platform/platform_info.h"
#include "tilebench/base/letter_case.h"

namespace tilebench::project {

std::string ChipName(const Device& device) {
  std::string name;
  fe::PlatFormInfos(device).GetPlatformRes("version", "Short_SoC_version", name);
  return Lowercase(name);
}

std::string ArchitectureFolder(const Device& device) {
  return "arch" + std::to_string(device.architecture).substr(0, 2);
}

}  // namespace tilebench::project
