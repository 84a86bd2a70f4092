#pragma once

#include <span>

#include "tilebench/base/json.h"
#include "tilebench/commands/explain/explain.h"
#include "tilebench/commands/tune/tune.h"

// What `explain --json` and `tune --json` print.
namespace tilebench {

Json ToJson(std::span<const CaseExplanation> explanations);
Json ToJson(std::span<const TunedCase> cases, const TuneOptions& options);

}  // namespace tilebench
