#include "tilebench/ops/execute.h"

#include <algorithm>

#include "tilebench/ops/detail/deployment.h"
#include "tilebench/ops/host_program.h"

namespace tilebench {

int Execution::compiler() const {
  return traces.empty() ? 0 : std::ranges::min_element(traces, {}, &Trace::compiler)->compiler;
}

// Two shortcuts are tried first, and each that fails costs a second start: leaving out the data in
// a timing-only execution, and a budget for the trace, which an endless loop would overflow.
Execution Execute(const Plan& plan, const InputSource& inputs, const ExecuteOptions& options) {
  if (const HostProgram* program = ProgramOf(plan)) return program->Run(options);
  int64_t trace_budget = int64_t{512} << 20;
  ExecuteOptions attempt = options;
  while (true) {
    Deployment deployment(plan, attempt);
    if (attempt.timing_only) {
      deployment.UploadTilings();
    } else {
      deployment.Upload(inputs());
    }
    std::optional<Execution> execution = deployment.Run(trace_budget);
    if (!execution) {
      attempt.timing_only = false;
    } else if (deployment.over_budget()) {
      trace_budget = INT64_MAX;
    } else {
      if (!options.timing_only) execution->outputs = deployment.Download();
      return *std::move(execution);
    }
  }
}

Execution Execute(const Plan& plan, const std::vector<Tensor>& inputs,
                  const ExecuteOptions& options) {
  return Execute(plan, InputSource([&] { return inputs; }), options);
}

}  // namespace tilebench
