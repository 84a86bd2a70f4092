#pragma once

#include <filesystem>
#include <vector>

#include "tilebench/runner/run_folder.h"

namespace tilebench {

// The run that one process would have made of all these shards' run folders. Throws InputError for
// a shard that is missing, doubled or of another suite.
Run MergeRuns(const std::vector<std::filesystem::path>& folders);

}  // namespace tilebench
