#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/address.h"

// How a vector program's data reaches the cube program that serves it: through scratch memory in
// GM. That holds a tile of C for each vector program, and then a UB's worth of operands for each.
namespace tilebench::ascendc::detail {

// This program's place for a tile of C.
Address TileScratch(const Site& site);

// Copies from UB to the scratch memory, where the bytes stay until `owner` stages others.
Address StageInGm(const Site& site, const void* owner, const Address& from, int64_t bytes);

}  // namespace tilebench::ascendc::detail
