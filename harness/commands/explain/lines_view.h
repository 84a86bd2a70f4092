#pragma once

#include <span>

#include "tilebench/commands/common/document.h"
#include "tilebench/runner/source_lines.h"

namespace tilebench::cli {

// Each file's source with the time of its lines. Long stretches that take none are left out.
void AddAnnotatedSource(std::span<const SourceLine> lines, const CaseResult& result,
                        Document& document);

}  // namespace tilebench::cli
