#pragma once

#include "tilebench/commands/common/command.h"
#include "tilebench/runner/result_folder.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench::cli {

// Stores the run and prints it. Neither a full disk nor a closed pipe loses both.
Exit PublishRun(const Run& run, ResultFolder& folder, Console& console);

}  // namespace tilebench::cli
