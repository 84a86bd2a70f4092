#pragma once

#include <vector>

#include "tilebench/commands/fixed_cost/fixed_cost.h"
#include "tilebench/commands/nightly/snapshot.h"
#include "tilebench/runner/run_suite.h"

namespace tilebench {

// Whether a run was meant to check its cases' values.
enum class Values : bool { kUnchecked, kChecked };

// Cases as they ran. A case is sound, and its times mean something, if it passed; where values are
// not checked, it is enough that it did not fail.
struct MeasuredCases {
  std::vector<CaseResult> results;
  std::vector<FixedCostCase> sweeps;  // of the sound ones
  Snapshot times;                     // likewise
};

// Sweeps the sound cases' fixed costs, at the program counts of the baseline's fits. `results` is
// parallel to `cases`.
MeasuredCases SweepSoundCases(const std::vector<PreparedCase>& cases,
                              std::vector<CaseResult> results, const Snapshot& baseline,
                              SuiteOptions options, Values values);

// Times again, on the device model that the baseline stores, each sound case whose model has
// changed since. That tells a slower kernel from a slower device. A case that cannot run there is
// left out.
MeasuredCases RetimeOnBaselineDevices(const std::vector<PreparedCase>& cases,
                                      const Snapshot& tonight, const Snapshot& baseline,
                                      SuiteOptions options);

}  // namespace tilebench
