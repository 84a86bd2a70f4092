#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/times/analysis/kernel_times.h"

namespace tilebench {

// One sign that a kernel's time follows its number of programs rather than its work.
struct ScreenReading {
  std::optional<double> value;  // none if the profile cannot say
  bool fires = false;
};

struct ScreenedKernel {
  std::string name;
  std::string shapes;
  KernelTimes times;
  int cores = 0;
  ScreenReading scalar_over_vector;  // D1: corroborates, but is often wrong alone
  ScreenReading programs_per_core;   // D2: the one that makes a suspect
  ScreenReading idle_share;  // D3: the duration less all pipes' busy time, over the duration

  [[nodiscard]] bool suspect() const { return programs_per_core.fires; }
};

struct FixedCostScreens {
  std::string origin;
  TimeSource source = TimeSource::kChip;
  std::vector<ScreenedKernel> kernels;  // suspects first, then longest first
  std::vector<std::string> notes;
};

// `cores` overrides the counts that the profile implies. Only a sweep can confirm a suspect.
FixedCostScreens ScreenForFixedCost(const Profile& profile, int cores = 0);

// Writes the suspects; and, with `all`, the other kernels.
void ListFields(JsonFields& f, const FixedCostScreens& screens, bool all = false);

}  // namespace tilebench
