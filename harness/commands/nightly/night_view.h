#pragma once

#include <string>

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/common/options.h"
#include "tilebench/commands/nightly/gate.h"

// What `nightly`, `accept`, `baseline` and `report` share.
namespace tilebench::cli {

void DeclareHistory(Options& options, std::string& folder);
void DeclareNoFigures(Options& options, bool& figures);  // the flag clears `figures`
// --threshold --fixed-cost-threshold
void DeclareThresholds(Options& options, GateOptions& gate);

// What failed or changed, the notes, and a count of each verdict.
void PrintNight(const Night& night, Console& console);

}  // namespace tilebench::cli
