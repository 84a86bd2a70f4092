#pragma once

#include <filesystem>
#include <optional>

#include "tilebench/chip/device/space.h"
#include "tilebench/ops/kernel_info.h"

namespace tilebench::loader {

// The constant arrays that a kernel's library for that core reads as GM, if it has any.
std::optional<DeviceTensor> TablesOf(const std::filesystem::path& library, CoreKind core);

}  // namespace tilebench::loader
