#pragma once

#include <cstdint>
#include <set>

#include "tilebench/commands/fixed_cost/fixed_cost.h"

namespace tilebench {

// Fits the wave model to a sweep, and marks the points that it took. Those are the first of these
// that give three program counts: the `preferred` counts, whole waves, or all. Says in the case's
// message if there is no fit, or a poor one.
void FitSweep(int cores, const std::set<int64_t>& preferred, FixedCostCase& swept);

}  // namespace tilebench
