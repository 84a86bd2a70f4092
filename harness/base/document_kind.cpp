#include "tilebench/base/document_kind.h"

#include <nlohmann/json.hpp>

namespace tilebench {
namespace {

// Each test is for keys that no later kind in this list has.
std::optional<DocumentKind> KindByOtherKeys(const Json& document) {
  using enum DocumentKind;
  if (document.contains("became_baseline")) return kNight;
  if (document.contains("rows") && document.contains("threshold")) return kComparison;
  if (document.contains("other_outputs")) return kTriage;
  if (document.contains("changes")) return kTrend;
  const auto cases = document.find("cases");
  if (cases == document.end()) {
    return document.contains("shapes") ? std::optional(kSummary) : std::nullopt;
  }
  if (document.contains("cache")) {  // which a tuning has too, but no `source`
    return document.contains("source") ? std::optional(kFixedCost) : std::nullopt;
  }
  const bool has_results =
      cases->is_array() && (cases->empty() || cases->front().contains("status"));
  return has_results ? std::optional(kRun) : std::nullopt;
}

}  // namespace

std::optional<DocumentKind> KindOfDocument(const Json& document) {
  using enum DocumentKind;
  constexpr std::pair<const char*, DocumentKind> kKinds[] = {
      {"run", kRun},       {"night", kNight}, {"comparison", kComparison}, {"ab", kComparison},
      {"triage", kTriage}, {"trend", kTrend}, {"fixed_cost", kFixedCost},  {"summary", kSummary}};
  if (!document.contains("format")) return std::nullopt;
  if (!document.contains("kind")) return KindByOtherKeys(document);
  for (const auto& [name, kind] : kKinds) {
    if (document["kind"] == name) return kind;
  }
  return std::nullopt;
}

}  // namespace tilebench
