#pragma once

#include <string>

#include "tilebench/values/diagnosis/detail/evidence.h"

namespace tilebench::diagnosis {

// What to try when no hypothesis fits, from how the wrong values relate to the right ones.
std::string AdviceWithoutCause(const Evidence& evidence);

}  // namespace tilebench::diagnosis
