#include "tilebench/commands/nightly/snapshot.h"

namespace tilebench {

const CaseTimes* Snapshot::Find(const std::string& name) const {
  const auto found = cases.find(name);
  return found != cases.end() ? &found->second : nullptr;
}

Profile Snapshot::AsProfile() const {
  if (profile) return *profile;
  Profile made = {.origin = night, .source = TimeSource::kModel};
  for (const auto& [name, times] : cases) {
    const auto signature = static_cast<int32_t>(made.signatures.size());
    made.signatures.push_back({.case_name = name, .name = times.kernel, .type = times.kernel});
    made.cases[name] = {.device = times.device, .device_fingerprint = times.device_fingerprint};
    made.launches.push_back({.duration_us = times.warm_us,
                             .signature = signature,
                             .block_dim = times.block_dim,
                             .pipes = times.pipes,
                             .cache = CacheState::kWarm});
    made.launches.push_back({.duration_us = times.cold_us,
                             .signature = signature,
                             .block_dim = times.block_dim,
                             .cache = CacheState::kCold});
  }
  return made;
}

FixedCostBaseline Snapshot::Costs() const {
  FixedCostBaseline costs;
  for (const auto& [name, times] : cases) costs[name] = times.costs;
  return costs;
}

}  // namespace tilebench
