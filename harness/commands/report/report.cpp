#include "tilebench/commands/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/commands/ab/ab.h"
#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"
#include "tilebench/commands/report/detail/sections.h"
#include "tilebench/commands/run/run_profile.h"
#include "tilebench/times/analysis/summary.h"
#include "tilebench/times/analysis/trend.h"

namespace tilebench {
namespace {

constexpr int kNewestDocumentFormat = 1;

using AddSection = void (*)(const JsonField& document, report::Page& page);

void AddForEach(const ReportSubject& subject, DocumentKind kind, AddSection add,
                report::Page& page) {
  for (const ReportDocument& document : subject.documents) {
    if (document.kind == kind) add(document.field(), page);
  }
}

void AddRunFigures(const Run& run, report::Page& page) {
  const Profile profile = ProfileOfResults(run.cases, "the run");
  if (profile.launches.empty()) return;
  report::AddDeviceTimes(run, page);
  const Json summary = ToJson(SummarizeProfile(profile));
  report::AddPipeUse({summary, profile.origin}, page);
}

// The first part to offer a verdict gives the page its own, so the most telling come first.
report::Page ComposePage(const ReportSubject& subject) {
  using enum DocumentKind;
  report::Page page;
  AddForEach(subject, kNight, report::AddNight, page);
  if (!page.has_verdict()) AddForEach(subject, kComparison, report::AddComparisonVerdict, page);
  if (subject.run) {
    if (!page.has_verdict()) report::AddRunVerdict(*subject.run, page);
    AddRunFigures(*subject.run, page);
    report::AddTimelines(subject.run_folder, page);
  }
  AddForEach(subject, kSummary, report::AddSummary, page);
  AddForEach(subject, kComparison, report::AddComparisonFigure, page);
  AddForEach(subject, kFixedCost, report::AddFixedCosts, page);
  AddForEach(subject, kTriage, report::AddTriage, page);
  AddForEach(subject, kTrend, report::AddTrend, page);
  if (subject.run) report::AddAllCases(*subject.run, page);
  return page;
}

}  // namespace

std::string TriageFile(size_t index) { return fmt::format("triage-{}.json", index + 1); }

std::optional<ReportDocument> ReportDocument::Of(Json json, std::string origin) {
  const std::optional<DocumentKind> kind = KindOfDocument(json);
  if (!kind || kind == DocumentKind::kRun) return std::nullopt;
  ReportDocument document = {*kind, std::make_shared<Json>(std::move(json)), std::move(origin)};
  document.field().RequireFormat(kNewestDocumentFormat);
  return document;
}

ReportSubject ReadReportFolder(const std::filesystem::path& folder) {
  ReportSubject subject;
  for (const std::filesystem::path& file : EntriesInNameOrder(folder)) {
    const std::string name = file.filename();
    const bool is_triage = name.starts_with("triage") && name.ends_with(".json");
    const auto known = {kNightFile,   kComparisonFile, kAbFile,
                        kSummaryFile, kTrendFile,      kFixedCostFile};
    if (!is_triage && std::ranges::find(known, name) == known.end()) continue;
    if (auto document = ReportDocument::Of(ReadResultFile(file), Printable(file.string()))) {
      subject.documents.push_back(*std::move(document));
    }
  }
  subject.run_folder = exists(folder / kAbFile) ? folder / "b" : folder;
  if (exists(subject.run_folder / kRunFile)) subject.run = ReadRun(subject.run_folder);
  return subject;
}

Report MakeReport(const ReportSubject& subject, bool figures) {
  const report::Page page = ComposePage(subject);
  const report::Drawings drawings = figures ? report::Draw(page.Figures()) : report::Drawings();
  Report made = {page.Html(drawings), std::ssize(drawings.images)};
  if (!drawings.problem.empty()) made.warnings.push_back(drawings.problem);
  return made;
}

bool IsReport(std::string_view html) {
  return html.find(report::kTitleStart) != std::string_view::npos;
}

}  // namespace tilebench
