#pragma once

// Options of the commands that read or compare times.

#include <cstdint>
#include <optional>

#include "tilebench/commands/common/options.h"
#include "tilebench/times/analysis/filter.h"

namespace tilebench::cli {

// --filter --encoding --step --exclude
void DeclareLaunchFilter(Options& options, LaunchFilter& filter);
// The last two alone, for a command that has the others from its CaseOptions.
void DeclareStepAndExclude(Options& options, LaunchFilter& filter);

// --cache warm|cold
void DeclareCacheState(Options& options, std::optional<CacheState>& cache);

// --threshold, stored as a fraction. The help gives the present value as the default; an empty one
// leaves it to CompareProfiles.
void DeclareThreshold(Options& options, double& fraction);
void DeclareThreshold(Options& options, std::optional<double>& fraction);
// --fixed-cost-threshold, for a command whose --threshold is about times.
void DeclareFixedCostThreshold(Options& options, double& fraction);

// --top, which limits the rows of each table for people.
constexpr int64_t kDefaultTopRows = 20;
void DeclareTopRows(Options& options, int64_t& top);

}  // namespace tilebench::cli
