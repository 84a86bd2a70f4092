#include "tilebench/commands/nightly/folder_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "tilebench/base/document_kind.h"
#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/ab/ab_view.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/commands/fixed_cost/fixed_cost_view.h"
#include "tilebench/commands/nightly/night_view.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/commands/run/source_view.h"
#include "tilebench/commands/triage/triage_view.h"

namespace tilebench {

std::string TriageFile(size_t index) { return fmt::format("triage-{}.json", index + 1); }

namespace cli {
namespace {

// The other parts of a page do without the source.
Sources SourcesOrNone(const std::filesystem::path& folder, Document& page) {
  try {
    return ReadSources(folder);
  } catch (const InputError& error) {
    page.BeginOpening();
    page.Add(Warning{std::string("the source is not shown: ") + error.what()});
    return {};
  }
}

std::vector<std::filesystem::path> TriageFilesIn(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files = EntriesInNameOrder(folder);
  std::erase_if(files, [](const std::filesystem::path& file) {
    return !file.filename().string().starts_with("triage") || file.extension() != ".json";
  });
  return files;
}

void IncludeFile(const std::filesystem::path& file, Document& page) {
  if (exists(file)) page.Include(PageOfJson(ReadResultFile(file), file));
}

// Those that failed, then those with findings, and then the longest.
std::vector<CaseSource> SourcesByUrgency(const Run& run) {
  std::vector<const CaseResult*> results(run.cases.size());
  std::ranges::transform(run.cases, results.begin(), [](const CaseResult& one) { return &one; });
  std::ranges::stable_sort(results, std::greater(), [](const CaseResult* result) {
    return std::tuple(result->failed(), !result->findings.empty(), result->warm_us());
  });
  std::vector<CaseSource> cases(results.size());
  std::ranges::transform(results, cases.begin(), [](const CaseResult* result) {
    return CaseSource{result->name, RemarksOn(*result)};
  });
  return cases;
}

Document PageOfRun(const Run& run, const std::filesystem::path& file) {
  Document page = RunDocument(run, kAllRows);
  // The files beside a saved --json document are not its run's.
  std::filesystem::path folder;
  if (file.filename() == kRunFile) folder = absolute(file).parent_path();
  if (!folder.empty()) {
    AddSources(SourcesOrNone(folder, page), SourcesByUrgency(run), {"", ""}, page);
  }
  AddRunFigures(run, {"", folder}, {}, page);
  return page;
}

// Takes a folder with ab.json and both arms' runs.
Document PageOfAb(const std::filesystem::path& folder) {
  AbResult result = ReadAb(folder);
  Document problems;
  result.sources = SourcesOrNone(folder, problems);
  Document page = AbPageDocument(result);
  page.Include(std::move(problems));
  const Run b = {.cases = result.ResultsOf(&AbCase::b)};
  AddRunFigures(b, {"B", folder / "b"}, {"A", folder / "a"}, page);
  AddResultTable(b.cases, page, "All cases, in B");
  return page;
}

// Adds each triage, and marks the line that it blames. The night has listed its findings.
void AddTriagesOfNight(const std::filesystem::path& folder, std::vector<CaseSource>& cases,
                       Document& page) {
  for (const std::filesystem::path& file : TriageFilesIn(folder)) {
    auto report = ReadDocument<TriageReport>(file);
    report.findings.clear();
    report.notices.clear();
    page.Include(TriageDocument(report, kAllRows));
    const auto shown = std::ranges::find(cases, report.case_name, &CaseSource::name);
    for (const OutputReport& output : report.outputs) {
      if (!output.site || shown == cases.end()) continue;
      shown->remarks.push_back({Describe(*output.site),
                                {fmt::format("{} {} wrong here: {}", output.name,
                                             output.site->confirmed ? "goes" : "likely goes",
                                             Name(output.diagnosis.main.cause)),
                                 Tone::kBad}});
    }
  }
}

// The night that was last accepted, if the history still has it. A night that is being written is
// not yet among the others.
ArmFolder BaselineNightOf(const Night& night, const std::filesystem::path& folder) {
  if (!night.baseline || night.baseline == night.name) return {};
  for (const std::filesystem::path& own : {canonical(folder), night.folder}) {
    const std::filesystem::path other = own.parent_path() / *night.baseline;
    if (std::error_code ignored; exists(other, ignored)) return {"night " + *night.baseline, other};
  }
  return {};
}

// The night's own document has every failure, finding and notice, so the other parts leave them
// out.
Document PageOfNight(const std::filesystem::path& folder) {
  const ArmNames arms = {"baseline", "tonight"};
  const auto night = ReadDocument<Night>(folder / kNightFile);
  Document page = NightDocument(night, kAllRows);
  const Run run = exists(folder / kRunFile) ? ReadRun(folder) : Run();
  std::vector<CaseSource> cases = SourcesByUrgency(run);
  std::map<std::string, NightVerdict> verdicts;
  for (const NightCase& gated : night.cases) verdicts[gated.name] = gated.verdict;
  std::ranges::stable_sort(cases, std::greater(),
                           [&](const CaseSource& one) { return verdicts[one.name]; });
  AddTriagesOfNight(folder, cases, page);
  AddSources(SourcesOrNone(folder, page), cases, arms, page);
  if (const auto file = folder / kComparisonFile; exists(file)) {
    page.Include(ComparisonDocument(ReadDocument<ProfileComparison>(file), kAllRows, arms));
  }
  AddRunFigures(run, {arms.b, folder}, BaselineNightOf(night, folder), page);
  for (const char* file : {kSummaryFile, kFixedCostFile, kTrendFile}) {
    IncludeFile(folder / file, page);
  }
  page.DropSection(kRisenCostsSection);
  for (const CaseResult& result : run.cases) AddPrintedOutput(result, page);
  if (!run.cases.empty()) AddResultTable(run.cases, page);
  return page;
}

}  // namespace

Document PageOfComparison(const ProfileComparison& comparison, const std::filesystem::path& a,
                          const std::filesystem::path& b) {
  Document compared = ComparisonDocument(comparison, kAllRows);
  if (!exists(b / kRunFile)) return compared;
  const Run run = ReadRun(b);
  Document page;
  std::vector<CaseResult> named = run.cases;
  for (CaseResult& result : named) result.name += " in B";
  AddDetailsOfAll(named, page, kAllRows);
  Sources sources = SourcesOrNone(b, page);
  for (auto& [name, arms] : SourcesOrNone(a, page).cases) sources.cases[name].a = std::move(arms.b);
  std::map<std::string, double> changes;
  for (const ComparedRow& row : comparison.rows) {
    if (row.ratio) changes[row.name] = std::max(changes[row.name], std::abs(row.ratio->value - 1));
  }
  for (const std::string& name : comparison.failed_cases) changes[name] = HUGE_VAL;
  std::vector<CaseSource> cases = SourcesByUrgency(run);
  std::ranges::stable_sort(cases, std::greater(),
                           [&](const CaseSource& one) { return changes[one.name]; });
  AddSources(sources, cases, {}, page);
  AddRunFigures(run, {"B", b}, {"A", a}, page);
  AddResultTable(run.cases, page, "All cases, in B");
  compared.Include(std::move(page));
  return compared;
}

Document PageOfJson(const Json& json, const std::filesystem::path& file) {
  const std::optional<DocumentKind> kind = KindOfDocument(json);
  if (!kind) return {};
  const JsonField field(json, Printable(file.string()));
  switch (*kind) {
    case DocumentKind::kNight:
      return NightDocument(FromJson<Night>(field), kAllRows);
    case DocumentKind::kComparison:
      return ComparisonDocument(FromJson<ProfileComparison>(field), kAllRows);
    case DocumentKind::kSummary:
      return SummaryDocument(FromJson<ProfileSummary>(field), kAllRows);
    case DocumentKind::kFixedCost:
      return FixedCostDocument(FromJson<FixedCostReport>(field), /*points=*/false);
    case DocumentKind::kTriage:
      return TriageDocument(FromJson<TriageReport>(field), kAllRows);
    case DocumentKind::kTrend:
      return TrendDocument(FromJson<Trend>(field), kAllRows);
    case DocumentKind::kRun:
      break;
  }
  return PageOfRun(FromJson<Run>(field), file);
}

// The first part gives the page its conclusion, so the most telling come first.
Document PageOfFolder(const std::filesystem::path& folder) {
  const bool is_ab = exists(folder / kAbFile);
  if (is_ab && exists(folder / "a" / kRunFile) && exists(folder / "b" / kRunFile)) {
    return PageOfAb(folder);
  }
  if (exists(folder / kNightFile)) return PageOfNight(folder);
  Document page;
  IncludeFile(folder / kComparisonFile, page);
  IncludeFile(folder / kAbFile, page);
  IncludeFile((is_ab ? folder / "b" : folder) / kRunFile, page);
  IncludeFile(folder / kSummaryFile, page);
  IncludeFile(folder / kFixedCostFile, page);
  for (const std::filesystem::path& file : TriageFilesIn(folder)) IncludeFile(file, page);
  IncludeFile(folder / kTrendFile, page);
  return page;
}

}  // namespace cli
}  // namespace tilebench
