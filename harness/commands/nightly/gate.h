#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"
#include "tilebench/commands/nightly/history.h"
#include "tilebench/commands/nightly/matched_baseline.h"
#include "tilebench/commands/nightly/measure.h"
#include "tilebench/commands/nightly/night.h"
#include "tilebench/commands/nightly/snapshot.h"
#include "tilebench/times/analysis/compare.h"

namespace tilebench {

constexpr int64_t kBaselineNights = 7;

struct GateOptions {
  std::optional<double> threshold = {};  // for times; CompareProfiles has the defaults
  double fixed_cost_threshold = kFixedCostThreshold;
  // The regular expressions that narrowed the night. What they leave out has not vanished.
  std::string filter = {};
  std::string exclude = {};  // for a profile only
  // These three are for a profile only, too.
  std::optional<int32_t> rank = {};
  std::vector<LaunchExpectation> expected = {};
  int64_t baseline_nights = kBaselineNights;
  // Whether the baseline takes up a changed device model afterwards. A committed one cannot.
  bool baseline_follows = true;
};

struct Gated {
  std::vector<NightCase> cases;  // the most urgent first
  std::vector<std::string> notes;
  std::optional<ProfileComparison> comparison;  // if both sides have times
  std::vector<FixedCostChange> cost_changes;    // parallel to the sweeps
};

// The case that carries a profile's overall verdict.
constexpr const char* kWholeProfile = "(whole profile)";

// These two are what the gate of cases and the gate of profiles share.
constexpr const char* kVanishedMessage = "the baseline has it, but it did not run";

constexpr NightVerdict NightVerdictOf(TimingVerdict verdict) {
  switch (verdict) {
    case TimingVerdict::kUnchanged:
      return NightVerdict::kUnchanged;
    case TimingVerdict::kImprovement:
      return NightVerdict::kImprovement;
    case TimingVerdict::kRegression:
      return NightVerdict::kRegression;
    case TimingVerdict::kAdded:
      return NightVerdict::kAdded;
    case TimingVerdict::kRemoved:
      return NightVerdict::kVanished;
    case TimingVerdict::kUnresolved:
      break;
  }
  return NightVerdict::kUnresolved;
}

// The baseline may be empty. `retimed` comes from RetimeOnBaselineDevices.
Gated GateCases(const MeasuredCases& tonight, const MeasuredCases& retimed,
                const MatchedBaseline& matched, const GateOptions& options);
Gated GateProfile(const Profile& tonight, const Snapshot& baseline, const History& history,
                  const GateOptions& options);

}  // namespace tilebench
