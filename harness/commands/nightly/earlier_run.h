#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench {

// A run folder's results, parallel to `cases`. Throws InputError unless it ran just these cases, on
// the same device models; those that `filter` leaves out do not count.
Run ReadRunOf(const std::vector<PreparedCase>& cases, const std::filesystem::path& folder,
              const std::string& filter);

}  // namespace tilebench
