#pragma once

#include <filesystem>
#include <string>

#include "tilebench/base/json.h"
#include "tilebench/commands/common/document.h"
#include "tilebench/times/analysis/compare.h"

// The page of stored results, which is made of the documents of the commands that give them. A
// night's folder may hold every kind, so the pages of other folders are made here too.
namespace tilebench {

// The files of a folder that a page shows, besides run.json, ab.json and fixed_cost.json.
constexpr const char* kNightFile = "night.json";
constexpr const char* kComparisonFile = "compare.json";
constexpr const char* kSummaryFile = "summary.json";
constexpr const char* kTrendFile = "trend.json";
std::string TriageFile(size_t index);

constexpr const char* kReportFile = "report.html";

namespace cli {

// These give a document without a conclusion if there is nothing to show, and throw InputError for
// a malformed file.

// Of a night's folder, or one that `run`, `ab` or `fixed-cost` wrote.
Document PageOfFolder(const std::filesystem::path& folder);
// Of the profiles at these paths. Run folders add their sources and timelines.
Document PageOfComparison(const ProfileComparison& comparison, const std::filesystem::path& a,
                          const std::filesystem::path& b);
// Of what a command printed with --json, and `file` holds.
Document PageOfJson(const Json& json, const std::filesystem::path& file);

}  // namespace cli
}  // namespace tilebench
