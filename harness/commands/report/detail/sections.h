#pragma once

#include <filesystem>

#include "tilebench/base/json.h"
#include "tilebench/commands/report/detail/page.h"
#include "tilebench/runner/run_folder.h"

// Each adds what one kind of document has to say to the page.
namespace tilebench::report {

void AddNight(const JsonField& night, Page& page);
void AddComparisonVerdict(const JsonField& comparison, Page& page);
void AddComparisonFigure(const JsonField& comparison, Page& page);
void AddSummary(const JsonField& summary, Page& page);
void AddPipeUse(const JsonField& summary, Page& page);
void AddFixedCosts(const JsonField& costs, Page& page);
void AddTriage(const JsonField& triage, Page& page);
void AddTrend(const JsonField& trend, Page& page);

void AddRunVerdict(const Run& run, Page& page);
// Takes a run with a timed case.
void AddDeviceTimes(const Run& run, Page& page);
void AddTimelines(const std::filesystem::path& run_folder, Page& page);
void AddAllCases(const Run& run, Page& page);

}  // namespace tilebench::report
