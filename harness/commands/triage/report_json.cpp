#include <cmath>
#include <nlohmann/json.hpp>

#include "tilebench/commands/triage/report.h"

namespace tilebench {
namespace {

// JSON has no number for these.
Json AnyNumber(double value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

Json RangesJson(const std::vector<Share>& ranges) {
  constexpr size_t kMostRanges = 256;
  Json json = Json::array();
  for (size_t i = 0; i < std::min(ranges.size(), kMostRanges); ++i) {
    json.push_back({ranges[i].begin, ranges[i].end});
  }
  return json;
}

Json ExplanationJson(const NamedCause& explanation) {
  return {{"cause", Name(explanation.cause)},
          {"message", Describe(explanation)},
          {"advice", explanation.advice},
          {"explained", explanation.share},
          {"everywhere", explanation.everywhere}};
}

Json NonFiniteJson(const NonFiniteCounts& counts) {
  return {{"nan", counts.nan},
          {"positive_infinity", counts.positive_infinity},
          {"negative_infinity", counts.negative_infinity}};
}

Json MetricsJson(const Metrics& metrics) {
  return {{"max_absolute", metrics.max_absolute},
          {"mean_absolute", metrics.mean_absolute},
          {"rmse", metrics.rmse},
          {"mare", metrics.mare},
          {"mere", metrics.mere},
          {"max_ulp", metrics.max_ulp},
          {"mean_ulp", metrics.mean_ulp},
          {"error_balance", metrics.balance},
          {"non_finite",
           {{"actual", NonFiniteJson(metrics.in_actual)},
            {"expected", NonFiniteJson(metrics.in_expected)},
            {"mismatches", metrics.non_finite_mismatches},
            {"poison", metrics.poison}}}};
}

Json AuthorshipJson(const Authorship& authorship) {
  Json writers = Json::array();
  for (const Writer& writer : authorship.first_wrong) {
    writers.push_back({{"launch", writer.launch},
                       {"program", writer.program},
                       {"block", writer.block},
                       {"instruction", writer.site.call},
                       {"position", writer.position},
                       {"file", writer.site.file},
                       {"line", writer.site.line}});
  }
  const auto confinement = [](const Confinement& to) {
    return Json{{"total", to.total}, {"wrong", to.wrong}, {"followed", to.followed()}};
  };
  return {{"first_wrong", writers},
          {"first_wrong_writes", authorship.first_wrong_writes},
          {"never_written", authorship.never_written},
          {"blocks", RangesJson(authorship.blocks)},
          {"programs", confinement(authorship.programs)},
          {"tiles", confinement(authorship.tiles)}};
}

Json OutputJson(const OutputReport& output) {
  const Diagnosis& diagnosis = output.diagnosis;
  const int64_t first_wrong = diagnosis.first_wrong;
  const Verdict& verdict = output.verdict;
  Json json = ExplanationJson(diagnosis.main);
  json["others"] = Json::array();
  for (const NamedCause& other : diagnosis.others) json["others"].push_back(ExplanationJson(other));
  json.update(
      Json{{"output", output.name},
           {"dtype", Name(output.dtype)},
           {"shape", output.shape},
           {"elements", verdict.elements},
           {"wrong", diagnosis.wrong_count},
           {"sampled", diagnosis.sampled},
           {"first_wrong", first_wrong < 0 ? Json() : Json(Unravel(first_wrong, output.shape))},
           {"verdict",
            {{"standard", verdict.standard},
             {"passed", verdict.passed},
             {"error", verdict.error},
             {"message", verdict.message},
             {"caveat", verdict.caveat}}},
           {"metrics", MetricsJson(output.metrics)}});
  for (const char* list : {"worst", "histogram", "where"}) json[list] = Json::array();
  for (const ElementError& error : output.metrics.worst) {
    json["worst"].push_back({{"at", Unravel(error.index, output.shape)},
                             {"actual", AnyNumber(error.actual)},
                             {"expected", AnyNumber(error.expected)}});
  }
  for (size_t bin = 0; bin < kUlpBins.size(); ++bin) {
    json["histogram"].push_back(
        {{"up_to_ulp", bin + 1 < kUlpBins.size() ? Json(kUlpBins[bin]) : Json()},
         {"count", output.metrics.histogram[bin]}});
  }
  for (const ErrorSlices& slices : output.slices) {
    json["where"].push_back(
        {{"axis", slices.axis == ErrorSlices::kFlat ? Json() : Json(slices.axis)},
         {"ranges", RangesJson(slices.ranges)},
         {"pattern", Name(slices.pattern)},
         {"unit", slices.unit},
         {"message", slices.description}});
  }
  const ErrorMap& map = output.map;
  json["error_map"] = {{"rows", map.rows},
                       {"columns", map.columns},
                       {"rows_per_cell", map.rows_per_cell},
                       {"columns_per_cell", map.columns_per_cell},
                       {"wrong_share", map.wrong_share}};
  if (output.authorship) json["writers"] = AuthorshipJson(*output.authorship);
  if (const auto& spread = output.order_spread) {
    json["order_spread"] = {{"orders", spread->orders},
                            {"varying", spread->varying},
                            {"max_absolute", spread->max_absolute},
                            {"relative", spread->relative},
                            {"failing", spread->failing}};
  }
  return json;
}

}  // namespace

Json ToJson(const TriageReport& report) {
  Json json = {{"format", kTriageFormat},
               {"case", report.case_name.empty() ? Json() : Json(report.case_name)},
               {"source", report.emulated ? "emulated" : "file"},
               {"cause", Name(report.cause())},
               {"message", ""},
               {"others", Json::array()}};
  if (!report.outputs.empty()) json.update(OutputJson(report.outputs[0]));
  json["message"] = report.Message();
  json["other_outputs"] = Json::array();
  for (size_t i = 1; i < report.outputs.size(); ++i) {
    json["other_outputs"].push_back(OutputJson(report.outputs[i]));
  }
  json["findings"] = Json::array();
  for (const auto& [kind, severity, message] : report.findings) {
    json["findings"].push_back(
        {{"kind", Name(kind)}, {"severity", Name(severity)}, {"message", message}});
  }
  json["notices"] = report.notices;
  return json;
}

}  // namespace tilebench
