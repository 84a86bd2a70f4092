#pragma once

#include <cstdint>

#include "tilebench/commands/common/document.h"
#include "tilebench/commands/triage/triage_report.h"

namespace tilebench::cli {

// For each output: its cause, where the errors lie, and their size. Then up to `top` findings.
Document TriageDocument(const TriageReport& report, int64_t top);

}  // namespace tilebench::cli
