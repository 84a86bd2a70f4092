#include "tilebench/nightly/gate.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/analysis/case_notes.h"
#include "tilebench/analysis/compare_text.h"
#include "tilebench/base/regex.h"
#include "tilebench/nightly/detail/urgency.h"
#include "tilebench/nightly/night_text.h"
#include "tilebench/runner/reproducer.h"

namespace tilebench {
namespace {

NightCase UnsoundCase(const CaseResult& result) {
  using enum NightVerdict;
  NightCase gated = {.name = result.name, .verdict = kError, .message = result.message};
  if (result.status == CaseStatus::kUnverified) gated.verdict = kUnverified;
  if (result.status == CaseStatus::kFail) {
    const bool wrong = std::ranges::any_of(
        result.checks, [](const OutputCheck& check) { return !check.verdict.passed; });
    gated.verdict = wrong ? kWrongValue : kHazard;
  }
  if (result.failed() && result.definition) {
    gated.reproduce = ReproducerOf(result);
  }
  return gated;
}

void FillTimes(const Snapshot& side, std::optional<double> GatedUs::*member, NightCase& gated) {
  const auto found = side.cases.find(gated.name);
  if (found == side.cases.end()) return;
  const CaseTimes& times = found->second;
  gated.time.*member = times.warm_us;
  gated.cold.*member = times.cold_us;
  if (times.costs) gated.fixed.*member = times.costs->fixed_us;
}

// Raises the verdict to this one, and adds its reason.
void Charge(NightCase& gated, NightVerdict verdict, const std::string& reason) {
  gated.verdict = std::max(gated.verdict, verdict);
  if (!reason.empty()) gated.message += (gated.message.empty() ? "" : "; ") + reason;
}

// What the comparison and the sweep found for a case that both sides have.
struct CaseEvidence {
  const ComparedRow* warm = nullptr;
  const ComparedRow* cold = nullptr;
  const FixedCostChange* costs = nullptr;
};

void JudgeAcrossModels(const CaseEvidence& evidence, const GateOptions& options, NightCase& gated) {
  using enum NightVerdict;
  const bool slower = evidence.warm->verdict == TimingVerdict::kRegression ||
                      evidence.cold->verdict == TimingVerdict::kRegression ||
                      (evidence.costs && evidence.costs->regressed());
  if (slower && options.standing.contains(gated.name)) {
    Charge(gated, kRegression, "it was too slow before the device model changed, and still is");
  } else {
    Charge(gated, slower && !options.baseline_follows ? kStaleBaseline : kDeviceModelChanged,
           fmt::format("the device model changed: warm {}, cold {}", FormatChange(gated.time),
                       FormatChange(gated.cold)));
  }
}

void JudgeSoundCase(const CaseEvidence& evidence, const GateOptions& options, NightCase& gated) {
  if (!evidence.warm || !evidence.cold) return Charge(gated, NightVerdict::kAdded, "");
  if (evidence.warm->device_model_changed) return JudgeAcrossModels(evidence, options, gated);
  std::string explanation;
  for (const ComparedRow* row : {evidence.warm, evidence.cold}) {
    if (row->verdict == TimingVerdict::kUnchanged) continue;
    Charge(gated, NightVerdictOf(row->verdict),
           fmt::format("{} {}", Name(row->cache), FormatRatio(row->ratio)));
    if (explanation.empty()) explanation = row->explanation;
  }
  Charge(gated, gated.verdict, explanation);
  if (evidence.costs && evidence.costs->regressed()) {
    Charge(gated, NightVerdict::kFixedCostRegression, evidence.costs->message);
  } else if (gated.fixed.baseline && !gated.fixed.tonight) {
    Charge(gated, NightVerdict::kUnresolved, "its fixed cost can no longer be fitted");
  }
}

void NoteDevices(const MeasuredCases& tonight, const GateOptions& options, Gated& gated) {
  std::set<std::string> remodelled;
  std::set<std::string> uncalibrated;
  for (const NightCase& one : gated.cases) {
    if (one.verdict == NightVerdict::kDeviceModelChanged ||
        one.verdict == NightVerdict::kStaleBaseline) {
      remodelled.insert(tonight.times.cases.at(one.name).device);
    }
  }
  for (const CaseResult& result : tonight.results) {
    if (result.timed() && !result.calibrated) uncalibrated.insert(result.device);
  }
  if (!remodelled.empty()) {
    gated.notes.push_back(fmt::format(
        "The device model of {} changed, so its times say nothing about the kernels. {}",
        FewOf({remodelled.begin(), remodelled.end()}),
        options.baseline_follows ? "They are the baseline from now on."
                                 : "Write the baseline anew."));
  }
  if (!uncalibrated.empty()) {
    gated.notes.push_back(fmt::format("Timing is uncalibrated on {}.",
                                      FewOf({uncalibrated.begin(), uncalibrated.end()})));
  }
}

}  // namespace

MeasuredCases SweepSoundCases(const std::vector<PreparedCase>& cases,
                              std::vector<CaseResult> results, SuiteOptions options,
                              bool verified) {
  std::vector<PreparedCase> sound;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (IsSound(results[i], verified)) sound.push_back(cases[i]);
  }
  options.run = {.check_hazards = false};
  std::vector<FixedCostCase> sweeps =
      SweepFixedCost(sound, options, {.verify = false, .quick = true});

  // A kernel that cannot run whole waves may still take other program counts.
  std::vector<PreparedCase> unfitted;
  for (size_t i = 0; i < sound.size(); ++i) {
    if (!sweeps[i].fit) unfitted.push_back(sound[i]);
  }
  for (FixedCostCase& swept : SweepFixedCost(unfitted, options, {.verify = false})) {
    *std::ranges::find(sweeps, swept.name, &FixedCostCase::name) = std::move(swept);
  }
  Snapshot times = SnapshotOf(results, sweeps, verified);
  return {std::move(results), std::move(sweeps), std::move(times)};
}

Gated GateCases(const MeasuredCases& tonight, const Snapshot& baseline,
                const GateOptions& options) {
  Gated gated = {.cost_changes =
                     GateFixedCost(tonight.sweeps, baseline.Costs(), options.fixed_cost_threshold)};
  std::map<std::string, CaseEvidence> evidence;
  for (size_t i = 0; i < tonight.sweeps.size(); ++i) {
    evidence[tonight.sweeps[i].name].costs = &gated.cost_changes[i];
  }
  if (!baseline.cases.empty() && !tonight.times.cases.empty()) {
    gated.comparison = CompareProfiles(baseline.AsProfile(), tonight.times.AsProfile(),
                                       {.threshold = options.threshold});
    for (const ComparedRow& row : gated.comparison->rows) {
      if (!row.ratio) continue;
      (row.cache == CacheState::kCold ? evidence[row.name].cold : evidence[row.name].warm) = &row;
    }
  }

  std::set<std::string> ran;
  for (const CaseResult& result : tonight.results) {
    ran.insert(result.name);
    const bool sound = IsSound(result, options.verified);
    NightCase& one = gated.cases.emplace_back(sound ? NightCase{result.name} : UnsoundCase(result));
    FillTimes(baseline, &GatedUs::baseline, one);
    FillTimes(tonight.times, &GatedUs::tonight, one);
    if (sound) JudgeSoundCase(evidence[result.name], options, one);
  }
  const Regex wanted(options.filter, "--filter");
  for (const auto& [name, times] : baseline.cases) {
    if (ran.contains(name) || !wanted.FoundIn(name)) continue;
    gated.cases.push_back(
        {name, NightVerdict::kVanished, "the baseline has it, but it did not run"});
    FillTimes(baseline, &GatedUs::baseline, gated.cases.back());
  }
  SortByUrgency(gated.cases);
  NoteDevices(tonight, options, gated);
  return gated;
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

}  // namespace tilebench
