#pragma once

#include <string>
#include <string_view>

#include "tilebench/times/records/profile.h"

namespace tilebench {

// The OP State of a row that the emulator wrote. A chip's rows say static or dynamic.
inline constexpr std::string_view kModelledState = "modelled";

// "float32" becomes FLOAT, "bfloat16" DT_BF16, "int8" INT8 and "" DT_UNDEFINED.
std::string ProfilerDtypeName(std::string_view numpy_name);

// Gives a signature, whose fields hold a file's cells, the one spelling that all files share.
void Normalize(KernelSignature& signature, TimeSource source);

}  // namespace tilebench
