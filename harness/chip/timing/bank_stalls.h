#pragma once

#include <vector>

#include "tilebench/chip/device/device.h"
#include "tilebench/chip/trace/trace.h"

namespace tilebench {

// For each event: the cycles that it loses to conflicts among UB's banks. A vector instruction
// without regions has no conflicts, and otherwise costs the same.
std::vector<float> BankStallCycles(const ProgramTrace& program, const Device& device);

}  // namespace tilebench
