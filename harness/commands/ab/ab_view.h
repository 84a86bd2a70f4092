#pragma once

#include <cstdint>

#include "tilebench/commands/ab/ab.h"
#include "tilebench/commands/common/document.h"

namespace tilebench::cli {

// What each arm ran and what became of it, and then their comparison, with up to `top` rows.
Document AbDocument(const AbResult& result, int64_t top);

}  // namespace tilebench::cli
