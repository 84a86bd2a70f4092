#pragma once

#include <vector>

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"
#include "tilebench/times/analysis/fixed_cost_suspects.h"

namespace tilebench::cli {

// A row for each case, then what was dropped and what changed. With `points`, each sweep too.
// `changes` is empty, or parallel to `cases`.
void PrintFixedCosts(const std::vector<FixedCostCase>& cases,
                     const std::vector<FixedCostChange>& changes, bool points, Console& console);

// The suspects; and, with `all`, the other kernels.
void PrintScreens(const FixedCostScreens& screens, bool all, Console& console);

}  // namespace tilebench::cli
