#include <nlohmann/json.hpp>

#include "tilebench/times/records/detail/readers.h"
#include "tilebench/times/records/run_file.h"

namespace tilebench {
namespace {

void AddCaseTotals(const JsonField& entry, ProfileBuilder& builder) {
  const std::string name = entry["name"].AsString() + '/' + entry["kernel"].AsString();
  for (const CacheState cache : {CacheState::kWarm, CacheState::kCold}) {
    const std::string key = std::string(Name(cache)) + "_us";
    if (!entry.Has(key) || entry[key].json().is_null()) continue;
    const double duration_us = entry[key].AsNumber();
    if (!IsPlausibleDuration(duration_us)) {
      entry[key].Fail("must lie between zero and a day");
    }
    if (duration_us == 0) continue;
    LaunchRecord& launch = builder.Add({.name = name, .type = entry["op"].AsString()});
    launch.duration_us = duration_us;
    launch.cache = cache;
  }
}

}  // namespace

void ReadRunDocument(const JsonField& document, ProfileBuilder& builder) {
  document.RequireFormat(kRunFormat);
  Profile& profile = builder.profile();
  const bool needs_times = profile.launches.empty();
  profile.source = TimeSource::kModel;
  for (const JsonField& entry : document["cases"].Items()) {
    const std::string status = entry["status"].AsString();
    CaseFacts& facts = profile.cases[entry["name"].AsString()];
    facts.failed = status == "fail" || status == "error";
    facts.device = entry["device"].AsString();
    if (entry.Has("calibrated")) facts.calibrated = entry["calibrated"].AsBool();
    if (entry.Has("device_fingerprint")) {
      facts.device_fingerprint = entry["device_fingerprint"].AsString();
    }
    if (entry.Has("timing_model")) facts.timing_model = entry["timing_model"].AsString();
    if (needs_times) AddCaseTotals(entry, builder);
  }
  if (needs_times) builder.Note("run.json alone gives each case as one launch, without its pipes");
}

}  // namespace tilebench
