#pragma once

#include "tilebench/times/analysis/detail/sides.h"

namespace tilebench {

// Launches of the expectation's kernel on a side: per profile, or per step if it says so. Throws
// InputError if it does and the side has no steps.
double CountLaunches(const LaunchExpectation& expectation, const ProfileSide& side,
                     const SidePair& sides);

CheckedExpectation CheckExpectation(const LaunchExpectation& expectation, const SidePair& sides);

}  // namespace tilebench
