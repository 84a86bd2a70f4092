#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tilebench/chip/timing/roofline.h"
#include "tilebench/commands/explain/advice.h"
#include "tilebench/commands/explain/measures.h"
#include "tilebench/runner/run_suite.h"

namespace tilebench {

struct LaunchBudget {
  std::vector<BufferUse> buffers;
  Roofline roofline;  // warm
};

struct CaseExplanation {
  CaseResult result;  // of a timing-only run
  Device device;
  std::vector<std::pair<std::string, int64_t>> tiling;  // KernelInfo::tiling
  // Both are empty if the result failed.
  std::vector<LaunchBudget> budgets = {};  // parallel to result.launches
  std::vector<Advice> advice = {};         // the largest gain first
};

struct ExplainOptions {
  // Whether each knob is also tried at its other candidates, one at a time.
  bool try_knobs = true;
};

// Times the case in a worker and, if it is sound there, once more in this process for its traces.
CaseExplanation Explain(const PreparedCase& prepared, const SuiteOptions& suite_options = {},
                        const ExplainOptions& options = {});

// Writes what `explain --json` prints.
void ListFields(JsonFields& f, const std::vector<CaseExplanation>& explanations);
// The keys with which each case starts there, and in what `tune --json` prints.
void ListCaseHeading(JsonFields& f, const CaseResult& result);

}  // namespace tilebench
