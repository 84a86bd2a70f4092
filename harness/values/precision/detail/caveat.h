#pragma once

#include <cstdint>
#include <string>

#include "tilebench/values/precision/allowance.h"

namespace tilebench::precision {

// Why a pass of the first `count` elements would prove little, judging by a sample; empty if it
// would not.
std::string CaveatFor(const Expected& expected, DType dtype, int64_t count,
                      const Allowance& allowance);

}  // namespace tilebench::precision
