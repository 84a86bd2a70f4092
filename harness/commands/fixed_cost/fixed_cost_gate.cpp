#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// Smaller changes in a cost are the fit's own wobble.
constexpr double kLeastChangeUs = 0.005;

double RelativeRise(double before_us, double after_us) {
  if (std::abs(after_us - before_us) < kLeastChangeUs) return 0;
  return (after_us - before_us) / std::max(before_us, kLeastChangeUs);
}

std::optional<FittedCosts> CostsOf(const FixedCostCase& swept) {
  if (!swept.fit) return std::nullopt;
  return FittedCosts{swept.fit->model.cores, swept.fit->model.fixed_us, swept.fit->model.work_us,
                     swept.fit->compute_us,  swept.device_fingerprint,  swept.FittedPrograms(),
                     swept.timing_model};
}

FixedCostChange JudgeCosts(const FittedCosts& before, const FittedCosts& after, double threshold) {
  const double fixed = RelativeRise(before.fixed_us, after.fixed_us);
  // Work that takes a core less time than the fixed cost does is known only roughly.
  const double work_scale_us = std::max(before.work_us, before.fixed_us * before.cores);
  const double work = RelativeRise(work_scale_us, work_scale_us + after.work_us - before.work_us);
  const double per_element = std::max(work, RelativeRise(before.compute_us, after.compute_us));
  FixedCostChange change{
      .verdict = FixedCostVerdict::kUnchanged,
      .baseline = before,
      .device_model_changed = before.device_fingerprint != after.device_fingerprint};
  std::string_view finding = "neither cost moved";
  if (fixed > threshold && fixed > per_element) {
    change.verdict = FixedCostVerdict::kRegression;
    finding = "the cost per program rose";
  } else if (fixed > threshold || work > threshold) {
    change.verdict = FixedCostVerdict::kPerElementRegression;
    finding = "the cost per element rose";
  } else if (std::min(fixed, work) < -threshold) {
    change.verdict = FixedCostVerdict::kImprovement;
    finding = fixed < work ? "the cost per program fell" : "the cost per element fell";
  }
  change.message =
      fmt::format("{}: fixed {} -> {} us, work {} -> {} us, its arithmetic {} -> {} us{}", finding,
                  FormatUs(before.fixed_us), FormatUs(after.fixed_us), FormatUs(before.work_us),
                  FormatUs(after.work_us), FormatUs(before.compute_us), FormatUs(after.compute_us),
                  change.device_model_changed ? "; the device model changed too" : "");
  if (!before.programs.empty() && before.programs != after.programs) {
    change.message += "; the fits are to different program counts, which may itself move them";
  }
  return change;
}

}  // namespace

std::string_view Name(FixedCostVerdict verdict) {
  constexpr std::array<std::string_view, 6> kNames = {
      "unchanged", "improvement", "unresolved", "added", "per_element_regression", "regression"};
  return kNames[static_cast<size_t>(verdict)];
}

FixedCostBaseline BaselineOf(const std::vector<FixedCostCase>& cases) {
  FixedCostBaseline baseline;
  for (const FixedCostCase& swept : cases) baseline[swept.name] = CostsOf(swept);
  return baseline;
}

std::map<std::string, std::set<int64_t>> FittedProgramsOf(const FixedCostBaseline& baseline) {
  std::map<std::string, std::set<int64_t>> programs;
  for (const auto& [name, costs] : baseline) {
    if (costs && !costs->programs.empty()) programs[name] = costs->programs;
  }
  return programs;
}

std::vector<FixedCostChange> GateFixedCost(const std::vector<FixedCostCase>& cases,
                                           const FixedCostBaseline& baseline, double threshold) {
  std::vector<FixedCostChange> changes;
  for (const FixedCostCase& swept : cases) {
    const auto entry = baseline.find(swept.name);
    if (entry == baseline.end()) {
      changes.push_back({FixedCostVerdict::kAdded, "the baseline has no case of this name"});
      continue;
    }
    const std::optional<FittedCosts>& before = entry->second;
    const std::optional<FittedCosts> after = CostsOf(swept);
    if (before && after && before->timing_model != after->timing_model) {
      changes.push_back(
          {FixedCostVerdict::kUnresolved,
           fmt::format("the baseline is from timing model {} and this is {}; write it anew",
                       before->timing_model, after->timing_model),
           before, /*device_model_changed=*/true});
    } else if (before && after) {
      changes.push_back(JudgeCosts(*before, *after, threshold));
    } else {
      changes.push_back({FixedCostVerdict::kUnresolved,
                         after ? "the baseline has no fit" : "there is no fit", before});
    }
  }
  return changes;
}

}  // namespace tilebench
