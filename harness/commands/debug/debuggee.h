#pragma once

#include <filesystem>
#include <optional>

#include "tilebench/runner/prepared_case.h"

namespace tilebench::cli {

// Runs the case in this process, which gdb controls, and traps with the kernel's frames on the
// stack at each finding. `block` runs before the others. The first finding is also written to
// `outcome`.
//
// Hazards show only in a whole trace, so a case that has any runs again, and traps at their events.
// If `stops_anyway`, a case without any finding runs again too, to stop at the kernel's entry.
void RunUnderDebugger(const PreparedCase& prepared, std::optional<int> block, bool stops_anyway,
                      const std::filesystem::path& outcome);

}  // namespace tilebench::cli
