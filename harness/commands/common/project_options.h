#pragma once

#include <string>
#include <vector>

#include "tilebench/commands/common/options.h"

namespace tilebench::cli {

// --input --attr --reference, which are short for the settings that they add to `settings`.
void DeclareProjectOptions(Options& options, std::vector<std::string>& settings);

}  // namespace tilebench::cli
