#pragma once

#include <filesystem>
#include <string>

#include "tilebench/commands/nightly/history.h"
#include "tilebench/commands/nightly/night.h"

namespace tilebench {

// night.json, junit.xml, summary.md, cases.csv and report.html. The report shows the folder's other
// documents too, and what kept it from drawing figures joins the night's notes.
void WriteNightReports(Night& night, const std::filesystem::path& folder, bool figures);

// Makes `latest` a failed night, which gives the refusal or else says that a night has started.
void MarkUnfinished(const LockedHistory& history, const std::string& refusal = "");

}  // namespace tilebench
