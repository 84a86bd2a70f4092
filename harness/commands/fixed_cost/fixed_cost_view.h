#pragma once

#include "tilebench/commands/common/document.h"
#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"
#include "tilebench/times/analysis/fixed_cost_suspects.h"

namespace tilebench::cli {

constexpr const char* kRisenCostsSection = "Costs that rose";

// A row for each case, then what was dropped and what changed. With `points`, each sweep too.
Document FixedCostDocument(const FixedCostReport& report, bool points);

// The suspects; and, with `all`, the other kernels.
Document ScreensDocument(const FixedCostScreens& screens, bool all);

}  // namespace tilebench::cli
