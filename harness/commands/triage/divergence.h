#pragma once

#include <filesystem>

#include "tilebench/commands/triage/triage_report.h"

namespace tilebench {

// Walks two msprobe dumps of one model, call by call, up to the first whose output diverges, and
// examines that output. A call may pass on the rounding errors that its inputs came with.
// Throws InputError if the dumps have nothing in common to compare.
TriageReport TriageModelDumps(const std::filesystem::path& actual,
                              const std::filesystem::path& expected);

}  // namespace tilebench
