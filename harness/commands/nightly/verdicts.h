#pragma once

#include "tilebench/commands/nightly/night.h"
#include "tilebench/times/analysis/compare.h"

// What the gate of cases and the gate of profiles share.
namespace tilebench {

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

}  // namespace tilebench
