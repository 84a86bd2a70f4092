#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "tilebench/analysis/compare.h"
#include "tilebench/nightly/night.h"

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

// By verdict, and then by the size of the change.
inline void SortByUrgency(std::vector<NightCase>& cases) {
  std::ranges::stable_sort(cases, std::greater(), [](const NightCase& gated) {
    return std::pair(gated.verdict, std::abs(gated.time.ratio().value_or(1) - 1));
  });
}

}  // namespace tilebench
