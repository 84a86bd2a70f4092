#pragma once

#include <filesystem>
#include <vector>

#include "tilebench/commands/nightly/gate.h"
#include "tilebench/commands/nightly/night.h"
#include "tilebench/runner/result_folder.h"

// The gate without a history: a timing-only run against a file under version control.
namespace tilebench {

// `path` is a baseline file or its folder. Throws InputError before any work.
Night CheckCommittedBaseline(const std::vector<PreparedCase>& cases,
                             const std::filesystem::path& path, const SuiteOptions& suite,
                             const GateOptions& options);

// Publishes the folder unless a case fails.
Night WriteCommittedBaseline(const std::vector<PreparedCase>& cases, ResultFolder& folder,
                             const SuiteOptions& suite);

}  // namespace tilebench
