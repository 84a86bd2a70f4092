#pragma once

#include <string>
#include <vector>

#include "tilebench/commands/common/command.h"

namespace tilebench::cli {

// Finds the command that the words after the program's name ask for, and fills in its options.
// Returns null once it has printed the help or the version instead. Throws InputError.
Command* ParseCommandLine(const std::vector<std::string>& words, Console& console);

}  // namespace tilebench::cli
