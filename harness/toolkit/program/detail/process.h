#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilebench/ops/execute.h"
#include "tilebench/toolkit/program/detail/settings.h"

namespace tilebench::program {

// Runs a built program, arguments[0], to its end in `folder`. It ends with this thread at the
// latest. Throws InputError if it cannot run.
Execution RunProgramProcess(const std::vector<std::string>& arguments,
                            const std::filesystem::path& folder, Settings settings);

}  // namespace tilebench::program
