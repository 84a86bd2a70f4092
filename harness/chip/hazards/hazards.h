#pragma once

#include <span>
#include <vector>

#include "tilebench/chip/trace/trace.h"

namespace tilebench {

// Everything wrong with the launches of one case, given in the order in which they ran: each
// trace's own findings, then what only the whole of the traces shows, such as races, stale cache
// lines and garbage that reaches a result. Errors come first, and a fault that repeats is
// reported once.
// The result does not depend on the number of host threads.
std::vector<Finding> FindHazards(std::span<const Trace> traces);

}  // namespace tilebench
