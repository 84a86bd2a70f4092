#pragma once

#include <string>

#include "tilebench/chip/device/device.h"

// What projects call a chip.
namespace tilebench::project {

// In a definition and in build settings: "ascend910b", "ascend910_93".
std::string ChipName(const Device& device);
// As the folder of its own sources: "arch22".
std::string ArchitectureFolder(const Device& device);

}  // namespace tilebench::project
