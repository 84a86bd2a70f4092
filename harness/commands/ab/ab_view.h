#pragma once

#include <cstdint>

#include "tilebench/commands/ab/ab.h"
#include "tilebench/commands/common/document.h"

namespace tilebench::cli {

// What each arm ran and what became of it, and then their comparison, with up to `top` rows.
Document AbDocument(const AbResult& result, int64_t top);
// For a pull request: a row for each case, those with a wrong arm first, and then the details. Of
// the unchanged cases it shows as many as `top` has room for. Against a revision, AbDocument is
// this too.
Document AbSummaryDocument(const AbResult& result, int64_t top);

// For a page: a row for each case, the details, and A's source beside B's.
Document AbPageDocument(const AbResult& result);

// Busy times on a core. `before` and `after` name the two versions.
Table MovedLinesTable(const std::vector<MovedLine>& lines, const std::string& before,
                      const std::string& after);

}  // namespace tilebench::cli
