#pragma once

// What kernel_operator.h is to a source of a host program. Its host code shares the file, so the
// type codes are constants there, unless the user has macros to compare with them.
#include "graph/types.h"

#ifdef TILEBENCH_CODES_ARE_CONSTANTS
#define TILEBENCH_TYPE_CODE(name, ...) using ge::DT_##name;
#define TILEBENCH_FORMAT_CODE(name, ...) using ge::FORMAT_##name;
namespace AscendC {
TILEBENCH_GE_DATA_TYPES(TILEBENCH_TYPE_CODE)
TILEBENCH_GE_FORMATS(TILEBENCH_FORMAT_CODE)
}  // namespace AscendC
namespace tilebench::loader {
TILEBENCH_GE_DATA_TYPES(TILEBENCH_TYPE_CODE)
}
#endif

#include "tilebench/toolkit/compiler/detail/toolkit_macros.h"
