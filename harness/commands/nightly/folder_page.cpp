#include "tilebench/commands/nightly/folder_page.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "tilebench/base/document_kind.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/ab/ab_view.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/commands/fixed_cost/fixed_cost_view.h"
#include "tilebench/commands/nightly/night_view.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/commands/triage/triage_view.h"

namespace tilebench {

std::string TriageFile(size_t index) { return fmt::format("triage-{}.json", index + 1); }

namespace cli {
namespace {

// Takes a folder with ab.json and both arms' runs.
Document PageOfAb(const std::filesystem::path& folder) {
  const AbResult result = ReadAb(folder);
  Document page = AbDocument(result, kAllRows);
  const Run b = {.cases = result.ResultsOf(&AbCase::b)};
  AddRunFigures(b, folder / "b", page);
  AddResultTable(b.cases, page);
  return page;
}

}  // namespace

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
  const auto run = FromJson<Run>(field);
  Document page = RunDocument(run);
  AddRunFigures(run, file.parent_path(), page);
  return page;
}

// The first part gives the page its conclusion, so the most telling come first.
Document PageOfFolder(const std::filesystem::path& folder) {
  const bool is_ab = exists(folder / kAbFile);
  if (is_ab && exists(folder / "a" / kRunFile) && exists(folder / "b" / kRunFile)) {
    return PageOfAb(folder);
  }
  Document page;
  const auto include = [&](const std::filesystem::path& file) {
    if (exists(file)) page.Include(PageOfJson(ReadResultFile(file), file));
  };
  const bool is_night = exists(folder / kNightFile);
  include(folder / (is_night ? kNightFile : kComparisonFile));
  include(folder / kAbFile);
  include((is_ab ? folder / "b" : folder) / kRunFile);
  include(folder / kSummaryFile);
  if (is_night) include(folder / kComparisonFile);
  include(folder / kFixedCostFile);
  for (const std::filesystem::path& file : EntriesInNameOrder(folder)) {
    if (file.filename().string().starts_with("triage") && file.extension() == ".json") {
      include(file);
    }
  }
  include(folder / kTrendFile);
  return page;
}

}  // namespace cli
}  // namespace tilebench
