#pragma once

#include <vector>

#include "tilebench/times/analysis/detail/conclusion.h"

namespace tilebench {

// Fills in the comparison's rows and types, against its threshold.
ComparisonEvidence WeighRows(const SidePair& sides, const std::vector<MatchedRow>& rows,
                             const RunLengths& lengths, ProfileComparison& comparison);

}  // namespace tilebench
