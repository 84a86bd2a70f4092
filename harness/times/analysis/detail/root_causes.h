#pragma once

#include <vector>

#include "tilebench/times/analysis/detail/run_lengths.h"

namespace tilebench {

// Why a new or fused kernel gains less than it should, in order of id. The comparison has its rows.
std::vector<RootCause> FindRootCauses(const ProfilePair& sides, const RunLengths& lengths,
                                      const CompareOptions& options,
                                      const ProfileComparison& comparison);

}  // namespace tilebench
