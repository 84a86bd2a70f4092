#include "tilebench/commands/nightly/measure.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/installation.h"
#include "tilebench/chip/device/device_file.h"
#include "tilebench/runner/guesses.h"
#include "tilebench/runner/profile.h"

namespace tilebench {
namespace {

// Stored numbers stay short, and both sides of a comparison are rounded alike.
double ToTenthsOfNs(double us) { return std::round(us * 1e4) / 1e4; }

bool IsSound(const CaseResult& result, Values values) {
  return result.timed() &&
         (values == Values::kChecked ? result.status == CaseStatus::kPass : !result.failed());
}

std::vector<FixedCostCase> SweepForFits(const std::vector<PreparedCase>& cases,
                                        const Snapshot& baseline, const SuiteOptions& options) {
  FixedCostOptions quick = {.verify = false, .quick = true};
  for (const PreparedCase& prepared : cases) {
    const CaseTimes* before = baseline.Find(prepared.spec().name());
    // Another device has other whole waves.
    if (!before || before->device_fingerprint != prepared.plan().param.device.fingerprint) continue;
    if (before->costs && !before->costs->programs.empty()) {
      quick.fit_to[prepared.spec().name()] = before->costs->programs;
    }
  }
  std::vector<FixedCostCase> sweeps = SweepFixedCost(cases, options, quick);
  // A kernel that cannot run whole waves may still take other program counts.
  std::vector<PreparedCase> unfitted;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (!sweeps[i].fit) unfitted.push_back(cases[i]);
  }
  for (FixedCostCase& swept : SweepFixedCost(unfitted, options, {.verify = false})) {
    *std::ranges::find(sweeps, swept.name, &FixedCostCase::name) = std::move(swept);
  }
  return sweeps;
}

// All but the costs, which take a sweep.
CaseTimes TimesOf(const CaseResult& result, const PreparedCase& prepared) {
  const Device& device = prepared.plan().param.device;
  CaseTimes times = {
      .warm_us = ToTenthsOfNs(result.warm_us()),
      .cold_us = ToTenthsOfNs(result.cold_us()),
      .kernel = result.kernel,
      .block_dim =
          static_cast<int32_t>(result.launches[LongestLaunch(result.timing.warm)].block_dim),
      .device = result.device,
      .device_fingerprint = result.device_fingerprint,
      .timing_model = result.timing_model,
      .device_model = std::make_shared<Json>(ParseJson(FormatDevice(device), result.device)),
      .tensors = prepared.Tensors(),
      .identity = prepared.spec().Identity()};
  for (const LaunchRecord& launch : ProfileOfResults({&result, 1}, result.name).launches) {
    if (launch.cache != CacheState::kWarm || !launch.pipes) continue;
    for (const ProfiledPipe pipe : kProfiledPipes) {
      times.pipes.busy_us[pipe] += launch.pipes->busy_us[pipe];
    }
  }
  return times;
}

void AddCosts(const std::vector<FixedCostCase>& sweeps, Snapshot& times) {
  for (auto& [name, costs] : BaselineOf(sweeps)) {
    if (!costs) continue;
    for (double* us : {&costs->fixed_us, &costs->work_us, &costs->compute_us, &costs->startup_us,
                       &costs->drain_us, &costs->repeated_us}) {
      *us = ToTenthsOfNs(*us);
    }
    for (auto& [programs, us] : costs->swept_us) us = ToTenthsOfNs(us);
    times.cases.at(name).costs = costs;
  }
}

std::optional<PreparedCase> OnDeviceModel(const Case& spec, const Json& model,
                                          const std::filesystem::path& scratch) {
  try {
    return OnDevice(spec, FormatJson(model), scratch);
  } catch (const InputError&) {
    return std::nullopt;  // its tiles need the new device's buffers, say
  }
}

}  // namespace

MeasuredCases SweepSoundCases(const std::vector<PreparedCase>& cases,
                              std::vector<CaseResult> results, const Snapshot& baseline,
                              SuiteOptions options, Values values) {
  MeasuredCases measured = {.results = std::move(results),
                            .times = {.version = std::string(Version())}};
  std::vector<PreparedCase> sound;
  for (size_t i = 0; i < cases.size(); ++i) {
    const CaseResult& result = measured.results[i];
    if (!IsSound(result, values)) continue;
    // A program chooses its own block_dim, so it cannot be swept.
    if (!cases[i].spec().field().Has("program")) sound.push_back(cases[i]);
    measured.times.cases[result.name] = TimesOf(result, cases[i]);
  }
  options.run = {.check_hazards = false};
  measured.sweeps = SweepForFits(sound, baseline, options);
  AddCosts(measured.sweeps, measured.times);
  return measured;
}

MeasuredCases RetimeOnBaselineDevices(const std::vector<PreparedCase>& cases,
                                      const Snapshot& tonight, const Snapshot& baseline,
                                      SuiteOptions options) {
  std::optional<TemporaryFolder> scratch;
  std::vector<PreparedCase> moved;
  for (const PreparedCase& prepared : cases) {
    const CaseTimes* now = tonight.Find(prepared.spec().name());
    const CaseTimes* then = baseline.Find(prepared.spec().name());
    if (!now || !then || !then->device_model || now->SharesDeviceWith(*then)) continue;
    if (now->timing_model != then->timing_model) continue;  // the old times cannot be had again
    if (!scratch) scratch.emplace();
    if (auto on_old_model = OnDeviceModel(prepared.spec(), *then->device_model, scratch->path())) {
      moved.push_back(*std::move(on_old_model));
    }
  }
  options.run = {.timing_only = true, .check_hazards = false};
  options.journal.clear();  // its entries are named after the scratch paths
  return SweepSoundCases(moved, RunSuite(moved, options), baseline, options, Values::kUnchecked);
}

}  // namespace tilebench
