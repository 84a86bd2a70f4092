#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilebench/commands/nightly/gate.h"
#include "tilebench/commands/nightly/history.h"
#include "tilebench/commands/nightly/night.h"
#include "tilebench/runner/result_folder.h"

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

// The gate without a history: a timing-only run against a file under version control.

// `path` is a baseline file or its folder. Throws InputError before any work.
Night CheckCommittedBaseline(const PreparedSuite& cases, const std::filesystem::path& path,
                             const SuiteOptions& suite, const GateOptions& options);

// Publishes the folder unless a case fails.
Night WriteCommittedBaseline(const PreparedSuite& cases, ResultFolder& folder,
                             const SuiteOptions& suite);

}  // namespace tilebench
