#include <cmath>

#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/detail/documents.h"

namespace tilebench {
namespace {

constexpr int kCompareFormat = 1;

// A mean over several profiles need not be whole.
Json CountJson(double count) {
  return count == std::round(count) ? Json(std::llround(count)) : Json(count);
}

void AddRatio(const std::optional<TimeRatio>& ratio, Json& entry) {
  entry["ratio"] = ratio ? Json(ratio->value) : Json();
  entry["ratio_low"] = ratio ? Json(ratio->low) : Json();
  entry["ratio_high"] = ratio ? Json(ratio->high) : Json();
}

Json SideJson(const ComparedSide& side) {
  const KernelTimes& launches = side.launches;
  if (launches.timed == 0) return nullptr;
  return {{"kernel", side.kernel},
          {"samples", launches.timed},
          {"median_us", TidyUs(launches.median_us)},
          {"first_us", TidyUs(launches.first_us)},
          {"set_aside", launches.slow_starts},
          {"pipes_us", ToJson(launches.pipes)}};
}

Json RowJson(const ComparedRow& row) {
  Json entry = {{"name", row.name},
                {"type", row.type},
                {"shapes", row.shapes},
                {"dtypes", row.dtypes},
                {"cache", Name(row.cache)},
                {"a_us", TidyUs(row.a.total_us)},
                {"b_us", TidyUs(row.b.total_us)},
                {"a_count", CountJson(row.a.count)},
                {"b_count", CountJson(row.b.count)},
                {"verdict", Name(row.verdict)}};
  AddRatio(row.ratio, entry);
  entry["noise"] = Name(row.noise);
  entry["explanation"] = row.explanation;
  entry["device_model_changed"] = row.device_model_changed;
  entry["a"] = SideJson(row.a);
  entry["b"] = SideJson(row.b);
  return entry;
}

Json TypeJson(const ComparedType& type) {
  Json entry = {{"type", type.type},
                {"a_us", TidyUs(type.a_us)},
                {"b_us", TidyUs(type.b_us)},
                {"a_count", CountJson(type.a_count)},
                {"b_count", CountJson(type.b_count)},
                {"verdict", Name(type.verdict)}};
  AddRatio(type.ratio, entry);
  return entry;
}

Json TotalsJson(const ComparedTotals& totals) {
  return {{"profiles", totals.origins},
          {"launches", CountJson(totals.launches)},
          {"steps", totals.steps ? CountJson(*totals.steps) : Json()},
          {"per_step_us", totals.steps ? Json(TidyUs(totals.us / *totals.steps)) : Json()},
          {"communication_us", TidyUs(totals.communication_us)},
          {"busy_us", UsOrNull(totals.busy_us)},
          {"span_us", UsOrNull(totals.span_us)}};
}

}  // namespace

Json ToJson(const ProfileComparison& comparison) {
  Json document = {{"format", kCompareFormat},        {"verdict", Name(comparison.verdict)},
                   {"reason", comparison.reason},     {"source", Name(comparison.source)},
                   {"cache", Name(comparison.cache)}, {"threshold", comparison.threshold},
                   {"a_us", TidyUs(comparison.a.us)}, {"b_us", TidyUs(comparison.b.us)}};
  AddRatio(comparison.ratio, document);
  document["lengths_differ"] = comparison.lengths_differ;
  document["a"] = TotalsJson(comparison.a);
  document["b"] = TotalsJson(comparison.b);
  for (const char* list : {"rows", "types", "causes", "expectations"}) {
    document[list] = Json::array();
  }
  for (const ComparedRow& row : comparison.rows) document["rows"].push_back(RowJson(row));
  for (const ComparedType& type : comparison.types) document["types"].push_back(TypeJson(type));
  for (const RootCause& cause : comparison.causes) {
    document["causes"].push_back({{"id", cause.id}, {"message", cause.message}});
  }
  for (const CheckedExpectation& checked : comparison.expectations) {
    document["expectations"].push_back(
        {{"expected", checked.text}, {"holds", checked.holds}, {"message", checked.message}});
  }
  document["failed_cases"] = comparison.failed_cases;
  document["notes"] = comparison.notes;
  return document;
}

}  // namespace tilebench
