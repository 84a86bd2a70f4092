#pragma once

#include "tilebench/chip/emulator/elementwise.h"

namespace tilebench {

// Compute's tuned path: the four basic operations within one of float16, bfloat16 and float32.
// Returns false, having done nothing, for anything else.
bool ComputeInFloats(const Elementwise& operation, void* d, const void* a, const void* b,
                     int64_t count);

}  // namespace tilebench
