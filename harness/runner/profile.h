#pragma once

#include <span>
#include <string>
#include <vector>

#include "tilebench/runner/result.h"
#include "tilebench/times/records/kernel_details.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// The launches of all the timed cases, back to back, as a profiler would have seen them. `state` is
// &CaseTiming::warm or &CaseTiming::cold.
std::vector<ModelledLaunch> ModelledLaunches(std::span<const CaseResult> results,
                                             std::vector<LaunchTiming> CaseTiming::*state);

// What ReadProfile would give for these results' run folder; but it may have no launch.
Profile ProfileOfResults(std::span<const CaseResult> results, const std::string& origin);

}  // namespace tilebench
