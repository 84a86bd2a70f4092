#pragma once

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/explain/explain.h"

namespace tilebench::cli {

// The tiling, each launch and the advice; or, for a case that failed, why. Ends with an empty line.
void PrintExplanation(const CaseExplanation& explanation, Console& console);

}  // namespace tilebench::cli
