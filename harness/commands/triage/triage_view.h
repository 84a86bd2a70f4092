#pragma once

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/triage/report.h"

namespace tilebench::cli {

// For each output: its cause, where the errors lie, and their size.
void PrintTriage(const TriageReport& report, Console& console);

}  // namespace tilebench::cli
