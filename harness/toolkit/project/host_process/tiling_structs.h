#pragma once

#include <string>

#include "tilebench/toolkit/project/messages.h"

namespace tilebench::project {

// Fills in the tiling's `declarations` and `numbers`, from the classes that the operator has
// registered with REGISTER_TILING_DATA_CLASS, if any. Takes its `key` and `bytes`.
void DeclareTilingStructs(const std::string& op, Tiling& tiling);

}  // namespace tilebench::project
