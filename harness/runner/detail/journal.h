#pragma once

#include <filesystem>
#include <optional>

#include "tilebench/runner/run_case.h"

namespace tilebench {

// The file in `journal` for this run of this case. Its name changes with anything that could change
// the result.
std::filesystem::path JournalEntry(const std::filesystem::path& journal,
                                   const PreparedCase& prepared, const RunOptions& options);

// Nothing, if the entry is missing or damaged.
std::optional<CaseResult> ReadJournalEntry(const std::filesystem::path& entry);

// Stores a result, unless the case did not run to its end, which may be the host's doing.
void WriteJournalEntry(const std::filesystem::path& entry, const CaseResult& result);

}  // namespace tilebench
