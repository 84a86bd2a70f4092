#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/document_kind.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench {

// The files of a folder that a report reads, besides run.json, ab.json and fixed_cost.json.
constexpr const char* kNightFile = "night.json";
constexpr const char* kComparisonFile = "compare.json";
constexpr const char* kSummaryFile = "summary.json";
constexpr const char* kTrendFile = "trend.json";
std::string TriageFile(size_t index);

constexpr const char* kReportFile = "report.html";
constexpr size_t kTimelinesInReport = 2;

// What a command prints with --json.
struct ReportDocument {
  DocumentKind kind = DocumentKind::kNight;
  std::shared_ptr<const Json> json;
  std::string origin;

  // None if it is of no kind that a report shows.
  static std::optional<ReportDocument> Of(Json json, std::string origin);
  [[nodiscard]] JsonField field() const { return {*json, origin}; }
};

// A report shows whichever of these there are.
struct ReportSubject {
  std::vector<ReportDocument> documents = {};
  std::optional<Run> run = {};
  std::filesystem::path run_folder = {};  // for its timelines

  [[nodiscard]] bool empty() const { return documents.empty() && !run; }
};

// Of a night's folder, or one that `run`, `ab` or `fixed-cost` wrote. Throws InputError.
ReportSubject ReadReportFolder(const std::filesystem::path& folder);

struct Report {
  std::string html;  // it refers to no other file
  int64_t figures = 0;
  std::vector<std::string> warnings;
};

// If figures are wanted but cannot be drawn, the page goes without and a warning gives the cure.
// Throws InputError for a malformed document.
Report MakeReport(const ReportSubject& subject, bool figures = true);

// Whether MakeReport wrote this page.
bool IsReport(std::string_view html);

}  // namespace tilebench
