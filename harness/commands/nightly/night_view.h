#pragma once

#include <cstdint>
#include <string>

#include "tilebench/commands/common/document.h"
#include "tilebench/commands/nightly/night.h"
#include "tilebench/times/analysis/trend.h"

namespace tilebench::cli {

// Up to `top` cases that failed or changed, the notes, and a count of each verdict.
Document NightDocument(const Night& night, int64_t top);
// Up to `top` steps.
Document TrendDocument(const Trend& trend, int64_t top);

// For a CI server: a test for each case.
std::string FormatJunit(const Night& night);
// For a spreadsheet: every case.
std::string FormatCsv(const Night& night);

}  // namespace tilebench::cli
