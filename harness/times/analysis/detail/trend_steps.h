#pragma once

#include <span>
#include <vector>

#include "tilebench/times/analysis/trend.h"

namespace tilebench {

// Both take values above zero, and give the steps larger than the fraction `least`, in order.

// For times without noise. A step is a value that has left the last step's level, so a slow creep
// shows once it has added up.
std::vector<StepChange> FindExactSteps(std::span<const double> values, double least);

// For measured times. A new level must last kShortestLevel values. docs/methods.md gives the method
// and rates.
std::vector<StepChange> FindNoisySteps(std::span<const double> values, double least);

}  // namespace tilebench
