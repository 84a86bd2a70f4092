#pragma once

#include <span>

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/validate/scores.h"

namespace tilebench::cli {

// A table for each ladder, then the errors of each set of rows and the ranking of the rungs.
void PrintScoredRows(std::span<const ScoredRow> rows, Console& console);

}  // namespace tilebench::cli
