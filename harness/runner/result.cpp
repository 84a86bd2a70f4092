#include "tilebench/runner/result.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "tilebench/runner/detail/fields.h"
#include "tilebench/runner/detail/timing_json.h"

namespace tilebench {
namespace {

// In the order of their enumerators.
const std::vector<std::string> kStatusNames = {"pass", "fail", "unverified", "error"};
const std::vector<std::string> kLaunchKindNames = {"vector", "cube", "mix", "dsp"};

template <typename Item, typename Convert>
Json ListToJson(const std::vector<Item>& items, Convert convert) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

template <typename Parse>
auto ParseList(const JsonField& field, Parse parse) {
  std::vector<std::invoke_result_t<Parse, JsonField>> items;
  for (const JsonField& item : field.Items()) items.push_back(std::invoke(parse, item));
  return items;
}

Json TensorToJson(const ProfiledTensor& tensor) {
  return {{"dtype", Name(tensor.dtype)}, {"layout", Name(tensor.format)}, {"shape", tensor.shape}};
}

ProfiledTensor ParseProfiledTensor(const JsonField& field) {
  return {ParseName(field["dtype"], ParseDType), ParseName(field["layout"], ParseFormat),
          field["shape"].AsInts()};
}

Json LaunchToJson(const LaunchSummary& launch) {
  return {{"type", launch.type},
          {"kind", kLaunchKindNames[static_cast<int>(launch.kind)]},
          {"block_dim", launch.block_dim},
          {"cores", launch.cores},
          {"hf32", launch.hf32},
          {"inputs", ListToJson(launch.inputs, TensorToJson)},
          {"outputs", ListToJson(launch.outputs, TensorToJson)}};
}

LaunchSummary ParseLaunch(const JsonField& field) {
  return {.type = field["type"].AsString(),
          .kind = static_cast<LaunchKind>(field["kind"].AsChoice("kind", kLaunchKindNames)),
          .block_dim = field["block_dim"].AsInt(0),
          .cores = static_cast<int>(field["cores"].AsInt(1, INT32_MAX)),
          .hf32 = field["hf32"].AsBool(),
          .inputs = ParseList(field["inputs"], ParseProfiledTensor),
          .outputs = ParseList(field["outputs"], ParseProfiledTensor)};
}

Json CheckToJson(const OutputCheck& check) {
  const Verdict& verdict = check.verdict;
  return {{"output", check.name},           {"standard", verdict.standard},
          {"passed", verdict.passed},       {"error", verdict.error},
          {"elements", verdict.elements},   {"bad", verdict.bad},
          {"unwritten", verdict.unwritten}, {"first_bad", verdict.first_bad},
          {"message", verdict.message},     {"caveat", verdict.caveat}};
}

OutputCheck ParseCheck(const JsonField& field) {
  const bool is_finite = !field["error"].json().is_null();  // JSON has no infinity
  return {field["output"].AsString(),
          {.passed = field["passed"].AsBool(),
           .standard = field["standard"].AsString(),
           .error = is_finite ? field["error"].AsNumber() : std::numeric_limits<double>::infinity(),
           .elements = field["elements"].AsInt(0),
           .bad = field["bad"].AsInt(0),
           .unwritten = field["unwritten"].AsInt(0),
           .first_bad = field["first_bad"].AsInt(-1),
           .message = field["message"].AsString(),
           .caveat = field["caveat"].AsString()}};
}

Json FindingToJson(const Finding& finding) {
  return {{"kind", Name(finding.kind)},
          {"severity", Name(finding.severity)},
          {"message", finding.message}};
}

Finding ParseFinding(const JsonField& field) {
  const bool is_warning = field["severity"].AsString() == Name(Severity::kWarning);
  return {ParseName(field["kind"], ParseFindingKind),
          is_warning ? Severity::kWarning : Severity::kError, field["message"].AsString()};
}

}  // namespace

std::string_view Name(CaseStatus status) { return kStatusNames[static_cast<int>(status)]; }

PipeShare CaseResult::BusiestPipe() const {
  return std::ranges::max_element(timing.warm, {}, &LaunchTiming::duration_us)->BusiestPipe();
}

Json ToJson(const CaseResult& result) {
  Json json = {{"name", result.name},
               {"op", result.op},
               {"kernel", result.kernel},
               {"dtype", result.dtype},
               {"device", result.device},
               {"status", Name(result.status)},
               {"message", result.message},
               {"warm_us", result.timed() ? Json(result.warm_us()) : Json()},
               {"cold_us", result.timed() ? Json(result.cold_us()) : Json()},
               {"calibrated", result.calibrated},
               {"checks", ListToJson(result.checks, CheckToJson)},
               {"findings", ListToJson(result.findings, FindingToJson)},
               {"notices", result.notices},
               {"printed", result.printed},
               {"compiled", result.compiled},
               {"tuning", static_cast<const Tuning::map&>(result.tuning)},
               {"host",
                {{"emulate_s", result.host.emulate_s},
                 {"reference_s", result.host.reference_s},
                 {"total_s", result.host.total_s}}},
               {"definition", result.definition ? *result.definition : Json::object()},
               {"device_fingerprint", result.device_fingerprint},
               {"clock_mhz", result.clock_mhz}};
  for (int kind = 0; kind < kCoreKindCount; ++kind) {
    json["cores"][Name(static_cast<CoreKind>(kind))] = result.core_counts[kind];
  }
  if (!result.fingerprint.empty()) json["fingerprint"] = result.fingerprint;
  if (!result.written_ranges.empty()) json["written_ranges"] = result.written_ranges;
  Json& launches = json["launches"] = ListToJson(result.launches, LaunchToJson);
  for (size_t index = 0; index < launches.size(); ++index) {
    launches[index]["warm"] = TimingToJson(result.timing.warm[index]);
    launches[index]["cold"] = TimingToJson(result.timing.cold[index]);
  }
  return json;
}

CaseResult ParseCaseResult(const JsonField& field) {
  const JsonField host = field["host"];
  CaseResult result = {
      .name = field["name"].AsString(),
      .op = field["op"].AsString(),
      .kernel = field["kernel"].AsString(),
      .dtype = field["dtype"].AsString(),
      .device = field["device"].AsString(),
      .device_fingerprint = field["device_fingerprint"].AsString(),
      .calibrated = field["calibrated"].AsBool(),
      .clock_mhz = field["clock_mhz"].AsNumber(),
      .definition = std::make_shared<Json>(field["definition"].json()),
      .compiled = field["compiled"].AsBool(),
      .status = static_cast<CaseStatus>(field["status"].AsChoice("status", kStatusNames)),
      .message = field["message"].AsString(),
      .checks = ParseList(field["checks"], ParseCheck),
      .findings = ParseList(field["findings"], ParseFinding),
      .notices = ParseList(field["notices"], &JsonField::AsString),
      .printed = field["printed"].AsString(),
      .host = {host["emulate_s"].AsNumber(), host["reference_s"].AsNumber(),
               host["total_s"].AsNumber()}};
  for (int kind = 0; kind < kCoreKindCount; ++kind) {
    result.core_counts[kind] =
        field["cores"][Name(static_cast<CoreKind>(kind))].AsInt(0, INT32_MAX);
  }
  for (const std::string& knob : field["tuning"].Keys()) {
    result.tuning[knob] = field["tuning"][knob].AsInt();
  }
  if (field.Has("fingerprint")) result.fingerprint = field["fingerprint"].AsString();
  if (field.Has("written_ranges")) result.written_ranges = field["written_ranges"].AsString();
  for (const JsonField& launch : field["launches"].Items()) {
    result.launches.push_back(ParseLaunch(launch));
    result.timing.warm.push_back(ParseTiming(launch["warm"]));
    result.timing.cold.push_back(ParseTiming(launch["cold"]));
  }
  return result;
}

}  // namespace tilebench
