#pragma once

#include <vector>

#include "tilebench/commands/triage/triage_report.h"
#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/result.h"

namespace tilebench {

// Runs the case's kernel again with a recorder, and follows the wrong elements of each output of
// the report back through it. What that shows replaces or rules out what the values alone
// suggested. `actual` and `expected` have an entry for each output of the plan. Returns the run's
// traces.
std::vector<Trace> TraceWrongOutputs(const PreparedCase& prepared, const CaseResult& result,
                                     const std::vector<Tensor>& inputs,
                                     const std::vector<Tensor>& actual,
                                     const std::vector<Expected>& expected, TriageReport& report);

}  // namespace tilebench
