#pragma once

#include <span>

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/tune/tune.h"

namespace tilebench::cli {

// The gain, the knobs that changed, and what was dropped. With `all`, every tuning tried.
void PrintTunedCase(const TunedCase& tuned, const TuneOptions& options, bool all, Console& console);

// What the times are and, for several cases, the geometric mean of the gains.
void PrintTuningTotal(std::span<const TunedCase> cases, const TuneOptions& options,
                      Console& console);

}  // namespace tilebench::cli
