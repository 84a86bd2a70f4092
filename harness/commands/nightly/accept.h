#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilebench/commands/nightly/history.h"

namespace tilebench {

// Names of cases, or of a profile's kernels.
struct Acceptance {
  std::string night;
  std::vector<std::string> accepted;
  std::vector<std::string> removed;  // from the baseline, since they vanished
  std::vector<std::string> refused;  // their values are not shown to be right
};

// Makes the last night the baseline, for the names in which `filter` is found. Throws InputError if
// there is no such night or name.
Acceptance AcceptLastNight(const std::filesystem::path& history, const std::string& filter,
                           const Warn& warn);

}  // namespace tilebench
