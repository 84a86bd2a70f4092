#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/nightly/gate.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/runner/result.h"
#include "tilebench/times/analysis/compare_text.h"

namespace tilebench {
namespace {

// The most urgent verdict on a case so far, and all the reasons.
struct Judgement {
  NightVerdict verdict = NightVerdict::kUnchanged;
  std::string reasons = {};

  void Explain(const std::string& reason) {
    if (!reason.empty()) reasons += (reasons.empty() ? "" : "; ") + reason;
  }
  void Raise(NightVerdict to, const std::string& reason) {
    verdict = std::max(verdict, to);
    Explain(reason);
  }
};

// Times and costs against the baseline's, whichever device models they are from.
struct BaselineComparison {
  std::optional<ProfileComparison> times;
  std::vector<FixedCostChange> costs;
  std::map<std::string, Judgement> by_case;  // those that both sides have
};

void JudgeTimes(const ProfileComparison& times, std::map<std::string, Judgement>& by_case) {
  std::map<std::string, std::string> explanations;  // of the first row that changed
  for (const CacheState cache : {CacheState::kWarm, CacheState::kCold}) {
    for (const ComparedRow& row : times.rows) {
      if (row.cache != cache || !row.ratio) continue;
      Judgement& judgement = by_case[row.name];
      if (row.verdict == TimingVerdict::kUnchanged) continue;
      judgement.Raise(NightVerdictOf(row.verdict),
                      fmt::format("{} {}", Name(cache), FormatRatio(row.ratio)));
      if (!row.explanation.empty()) explanations.try_emplace(row.name, row.explanation);
    }
  }
  for (const auto& [name, explanation] : explanations) by_case[name].Explain(explanation);
}

BaselineComparison CompareWithBaseline(const MeasuredCases& measured, const Snapshot& baseline,
                                       const GateOptions& options) {
  BaselineComparison compared = {
      .costs = GateFixedCost(measured.sweeps, baseline.Costs(), options.fixed_cost_threshold)};
  if (baseline.cases.empty() || measured.times.cases.empty()) return compared;
  compared.times = CompareProfiles(baseline.AsProfile(), measured.times.AsProfile(),
                                   {.threshold = options.threshold});
  JudgeTimes(*compared.times, compared.by_case);
  for (size_t i = 0; i < measured.sweeps.size(); ++i) {
    const FixedCostCase& swept = measured.sweeps[i];
    const FixedCostChange& change = compared.costs[i];
    if (change.regressed()) {
      compared.by_case[swept.name].Raise(NightVerdict::kFixedCostRegression, change.message);
    } else if (change.baseline && !swept.fit) {
      compared.by_case[swept.name].Raise(NightVerdict::kUnresolved,
                                         "its fixed cost can no longer be fitted");
    }
  }
  return compared;
}

// For a case whose device model changed. The kernel answers only for its times on the old model;
// where those cannot be had, a slowdown may be either's doing.
Judgement JudgeAcrossModels(const NightCase& gated, const BaselineComparison& on_new_model,
                            const BaselineComparison& on_old_model, const GateOptions& options) {
  const auto kernel = on_old_model.by_case.find(gated.name);
  const bool was_retimed = kernel != on_old_model.by_case.end();
  if (was_retimed && Fails(kernel->second.verdict)) {
    return {
        kernel->second.verdict,
        "the device model changed, but it is slower on the old one too: " + kernel->second.reasons};
  }
  Judgement judgement = {
      NightVerdict::kDeviceModelChanged,
      fmt::format("the device model changed: warm {}, cold {}", FormatChange(gated.time.ratio()),
                  FormatChange(gated.cold.ratio()))};
  if (!Fails(on_new_model.by_case.at(gated.name).verdict)) return judgement;
  if (!was_retimed) {
    judgement.Raise(NightVerdict::kStaleBaseline,
                    "it cannot be timed on the old model, so the kernel may be slower too");
  } else if (!options.baseline_follows) {
    judgement.Raise(NightVerdict::kStaleBaseline, "the kernel is no slower on the old model");
  }
  return judgement;
}

// For a case that another version of the model timed, or another compiler built. Its kernel cannot
// be timed in the old way again, so nothing is blamed on it.
Judgement JudgeAcrossUpgrade(const NightCase& gated, const CaseTimes& before, const CaseTimes& now,
                             const BaselineComparison& compared, const GateOptions& options) {
  const bool is_slower = Fails(compared.by_case.at(gated.name).verdict);
  const bool is_stale = is_slower && !options.baseline_follows;
  return {is_stale ? NightVerdict::kStaleBaseline : NightVerdict::kDeviceModelChanged,
          fmt::format("the timing model changed from {} to {}: warm {}, cold {}",
                      before.timing_model, now.timing_model, FormatChange(gated.time.ratio()),
                      FormatChange(gated.cold.ratio()))};
}

Judgement JudgeUnsound(const CaseResult& result) {
  using enum NightVerdict;
  if (result.status == CaseStatus::kUnverified) return {kUnverified, result.message};
  if (result.status != CaseStatus::kFail) return {kError, result.message};
  const bool wrong = std::ranges::any_of(
      result.checks, [](const OutputCheck& check) { return !check.verdict.passed; });
  return {wrong ? kWrongValue : kHazard, result.message};
}

// A sound case that the baseline cannot judge.
Judgement JudgeWithoutBaseline(const std::string& name, const CaseTimes& now,
                               const MatchedBaseline& matched, const GateOptions& options) {
  const auto reshaped = matched.reshaped.find(name);
  if (reshaped == matched.reshaped.end()) return {NightVerdict::kAdded};
  return {
      NightVerdict::kShapesChanged,
      fmt::format("its shapes or dtypes changed, so its speed is not judged{}; they were {} and "
                  "are {}",
                  options.baseline_follows ? "" : " until the baseline is written anew",
                  reshaped->second, now.tensors)};
}

void AddFindingsAndNotices(const CaseResult& result, NightCase& gated) {
  for (const Finding& finding : result.findings) {
    gated.findings.push_back({finding, cli::IsWaived(finding, result)});
  }
  gated.notices = result.notices;
}

// A case with its times and no verdict yet. Either side may be null.
NightCase CaseWithTimes(const std::string& name, const CaseTimes* before, const CaseTimes* now) {
  NightCase gated = {name};
  const auto fill = [&](const CaseTimes* times, std::optional<double> GatedUs::*side) {
    if (!times) return;
    gated.time.*side = times->warm_us;
    gated.cold.*side = times->cold_us;
    if (times->costs) gated.fixed.*side = times->costs->fixed_us;
  };
  fill(before, &GatedUs::baseline);
  fill(now, &GatedUs::tonight);
  return gated;
}

void AddVanishedCases(const Snapshot& baseline, const std::string& filter,
                      std::vector<NightCase>& cases) {
  std::set<std::string> ran;
  for (const NightCase& gated : cases) ran.insert(gated.name);
  const Regex wanted(filter, "--filter");
  for (const auto& [name, times] : baseline.cases) {
    if (ran.contains(name) || !wanted.FoundIn(name)) continue;
    NightCase& gated = cases.emplace_back(CaseWithTimes(name, &times, nullptr));
    gated.verdict = NightVerdict::kVanished;
    gated.message = kVanishedMessage;
  }
}

// By verdict, and then by the size of the change.
void SortByUrgency(std::vector<NightCase>& cases) {
  std::ranges::stable_sort(cases, std::greater(), [](const NightCase& gated) {
    return std::pair(gated.verdict, std::abs(gated.time.ratio().value_or(1) - 1));
  });
}

std::vector<std::string> NotesOnModels(const MeasuredCases& tonight, const Snapshot& baseline,
                                       const GateOptions& options) {
  std::vector<std::string> upgraded;
  std::set<std::string> remodelled;
  std::set<std::string> uncalibrated;
  for (const CaseResult& result : tonight.results) {
    const CaseTimes* before = baseline.Find(result.name);
    const CaseTimes* now = tonight.times.Find(result.name);
    if (before && now && now->timing_model != before->timing_model) {
      upgraded.push_back(result.name);
    } else if (before && now && !now->SharesDeviceWith(*before)) {
      remodelled.insert(result.device);
    }
    if (result.timed() && !result.calibrated) uncalibrated.insert(result.device);
  }
  std::vector<std::string> notes;
  const char* cure = options.baseline_follows
                         ? "The baseline takes the new times of those that pass."
                         : "Write the baseline anew.";
  if (!upgraded.empty()) {
    notes.push_back(fmt::format(
        "tilebench's timing model changed for {}, so their speed is not judged, and a kernel that "
        "became slower at the same time goes unnoticed. {}",
        FewOf(upgraded), cure));
  }
  if (!remodelled.empty()) {
    notes.push_back(fmt::format(
        "The device model changed for the cases on {}. A kernel answers only for its times on the "
        "old model. {}",
        FewOf({remodelled.begin(), remodelled.end()}), cure));
  }
  if (!uncalibrated.empty()) {
    notes.push_back(fmt::format("Timing is uncalibrated on {}.",
                                FewOf({uncalibrated.begin(), uncalibrated.end()})));
  }
  return notes;
}

}  // namespace

Gated GateCases(const MeasuredCases& tonight, const MeasuredCases& retimed,
                const MatchedBaseline& matched, const GateOptions& options) {
  const Snapshot& baseline = matched.times;
  BaselineComparison compared = CompareWithBaseline(tonight, baseline, options);
  const BaselineComparison on_old_models = CompareWithBaseline(retimed, baseline, options);
  std::vector<NightCase> cases;
  for (const CaseResult& result : tonight.results) {
    const CaseTimes* before = baseline.Find(result.name);
    const CaseTimes* now = tonight.times.Find(result.name);
    NightCase& gated = cases.emplace_back(CaseWithTimes(result.name, before, now));
    const auto judge = [&]() -> Judgement {
      if (!now) return JudgeUnsound(result);
      if (!before) return JudgeWithoutBaseline(result.name, *now, matched, options);
      if (now->timing_model != before->timing_model) {
        return JudgeAcrossUpgrade(gated, *before, *now, compared, options);
      }
      if (now->SharesDeviceWith(*before)) return compared.by_case.at(result.name);
      return JudgeAcrossModels(gated, compared, on_old_models, options);
    };
    Judgement judgement = judge();
    if (const auto renamed = matched.renamed.find(result.name); renamed != matched.renamed.end()) {
      gated.renamed_from = renamed->second;
      judgement = {std::max(judgement.verdict, NightVerdict::kRenamed),
                   "renamed from " + renamed->second + (judgement.reasons.empty() ? "" : "; ") +
                       judgement.reasons};
    }
    gated.verdict = judgement.verdict;
    gated.message = judgement.reasons;
    if (Fails(gated.verdict) && result.definition) gated.reproduce = ReproducerOf(result);
    AddFindingsAndNotices(result, gated);
  }
  AddVanishedCases(baseline, options.filter, cases);
  SortByUrgency(cases);
  std::vector<std::string> notes = NotesOnModels(tonight, baseline, options);
  return {std::move(cases), std::move(notes), std::move(compared.times), std::move(compared.costs)};
}

}  // namespace tilebench
