#pragma once

#include <string>

#include "tilebench/commands/nightly/night.h"

namespace tilebench {

// "+5.2%", or nothing if a side has no time.
std::string FormatChange(const GatedUs& us);

// For a CI server: a test for each case.
std::string FormatJunit(const Night& night);
// For a chat message or a job's summary: the verdict, and what changed.
std::string FormatMarkdown(const Night& night);
// For a spreadsheet: every case.
std::string FormatCsv(const Night& night);

}  // namespace tilebench
