#include "tilebench/commands/nightly/night.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"

namespace tilebench {
namespace {

constexpr int kNightFormat = 1;

// In the order of their enumerators.
const std::vector<std::string> kNightVerdictNames = {
    "unchanged",      "unresolved", "added",      "improvement",           "device_model_changed",
    "stale_baseline", "vanished",   "unverified", "fixed_cost_regression", "regression",
    "error",          "hazard",     "wrong_value"};

template <typename Value>
Json ValueOrNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json NightCaseJson(const NightCase& gated) {
  Json entry = {{"name", gated.name},
                {"verdict", Name(gated.verdict)},
                {"failed", Fails(gated.verdict)},
                {"message", gated.message},
                {"reproduce", gated.reproduce}};
  for (const auto& [prefix, us] :
       {std::pair{"", &gated.time}, {"cold_", &gated.cold}, {"fixed_", &gated.fixed}}) {
    entry[fmt::format("{}us", prefix)] = ValueOrNull(us->tonight);
    entry[fmt::format("baseline_{}us", prefix)] = ValueOrNull(us->baseline);
    entry[fmt::format("{}ratio", prefix)] = ValueOrNull(us->ratio());
  }
  return entry;
}

std::map<NightVerdict, int64_t, std::greater<>> CountVerdicts(const Night& night) {
  std::map<NightVerdict, int64_t, std::greater<>> counts;
  for (const NightCase& gated : night.cases) ++counts[gated.verdict];
  return counts;
}

}  // namespace

std::string_view Name(NightVerdict verdict) {
  return kNightVerdictNames[static_cast<size_t>(verdict)];
}

bool Night::failed() const { return std::ranges::any_of(cases, Fails, &NightCase::verdict); }

std::vector<const NightCase*> Night::NotableCases() const {
  std::vector<const NightCase*> notable;
  for (const NightCase& gated : cases) {
    if (baseline ? !IsQuiet(gated.verdict) : Fails(gated.verdict)) notable.push_back(&gated);
  }
  return notable;
}

std::string Night::Tally() const {
  std::string text;
  for (const auto& [verdict, count] : CountVerdicts(*this)) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, Name(verdict));
  }
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::map<std::string, std::string> DevicesOf(std::span<const CaseResult> results) {
  std::map<std::string, std::string> devices;
  for (const CaseResult& result : results) {
    const JsonField definition(*result.definition, result.name);
    devices[result.device_fingerprint] =
        definition.Has("device") ? definition["device"].AsString() : result.device;
  }
  return devices;
}

Json ToJson(const Night& night) {
  Json document = {{"format", kNightFormat},
                   {"verdict", night.failed() ? "fail" : "pass"},
                   {"night", night.name},
                   {"folder", night.folder.string()},
                   {"source", Name(night.source)},
                   {"baseline", ValueOrNull(night.baseline)},
                   {"became_baseline", night.became_baseline},
                   {"version", night.provenance.version},
                   {"commit", night.provenance.commit},
                   {"compiler", night.provenance.compiler},
                   {"host", night.provenance.host},
                   {"started", night.provenance.started},
                   {"devices", Json::array()},
                   {"counts", Json::object()},
                   {"notes", night.notes},
                   {"cases", Json::array()}};
  for (const auto& [fingerprint, device] : night.devices) {
    document["devices"].push_back({{"device", device}, {"fingerprint", fingerprint}});
  }
  for (const auto& [verdict, count] : CountVerdicts(night)) {
    document["counts"][Name(verdict)] = count;
  }
  for (const NightCase& gated : night.cases) document["cases"].push_back(NightCaseJson(gated));
  return document;
}

std::map<std::string, NightVerdict> ReadVerdicts(const std::filesystem::path& file) {
  const Json json = ReadResultFile(file);
  const JsonField document(json, Printable(file.string()));
  document.RequireFormat(kNightFormat);
  std::map<std::string, NightVerdict> verdicts;
  for (const JsonField& entry : document["cases"].Items()) {
    verdicts[entry["name"].AsString()] =
        static_cast<NightVerdict>(entry["verdict"].AsChoice("verdict", kNightVerdictNames));
  }
  return verdicts;
}

}  // namespace tilebench
