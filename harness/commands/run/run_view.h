#pragma once

#include <span>

#include "tilebench/commands/common/console.h"
#include "tilebench/runner/result.h"

namespace tilebench::cli {

// Whatever a row of a table has no room for: findings, notices, what the kernel printed and, for a
// case that failed, the commands that repeat and diagnose it. Prints nothing if there is none of
// that.
void PrintResultDetails(const CaseResult& result, Console& console);

// A table with a row for each case, every case's details, and a count of each status.
void PrintResults(std::span<const CaseResult> results, Console& console);

}  // namespace tilebench::cli
