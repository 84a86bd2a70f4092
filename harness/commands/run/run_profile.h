#pragma once

#include <span>
#include <string>

#include "tilebench/runner/result.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// What ReadProfile would give for these results' run folder; but it may have no launch.
Profile ProfileOfResults(std::span<const CaseResult> results, const std::string& origin);

}  // namespace tilebench
