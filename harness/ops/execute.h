#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/chip/trace/trace.h"
#include "tilebench/ops/plan.h"

namespace tilebench {

class Debugger;
class Recorder;

struct ExecuteOptions {
  // Skips the arithmetic and the bulk copies, and gives the same traces but no outputs.
  bool timing_only = false;
  // If not 0, atomic adds land in an order drawn from this seed instead of in program order.
  uint64_t atomic_order_seed = 0;
  // Outputs that start with these values instead of poison, by name.
  std::map<std::string, Tensor> initial_outputs = {};
  // Outputs of which only this many leading elements must be written, by name.
  std::map<std::string, int64_t> valid_elements = {};
  Debugger* debugger = nullptr;
  Recorder* recorder = nullptr;  // not with timing_only
  FindingKinds waived = {};      // as in LaunchConfig
};

// What only a host program's run has.
struct ProgramOutcome {
  struct Call {
    std::string kernel;  // its name, without template arguments
    std::string place;   // of the launch: "add at add.asc:70"
  };

  std::vector<Call> launches;     // one for each trace
  std::vector<Finding> findings;  // about the host's code
  bool was_stopped = false;       // by a fault or a signal
  int exit_code = 0;              // if it was not
};

struct Execution {
  std::vector<Trace> traces;    // one per launch, ending with the first that did not complete
  std::vector<Tensor> outputs;  // as the user sees them; none if only timed
  std::string printed;          // by the kernel's printf, in program order
  double host_seconds = 0;      // inside the launches; the host's layout changes are left out
  std::optional<ProgramOutcome> program = {};

  [[nodiscard]] bool completed() const { return traces.empty() || traces.back().completed; }
  // The kernel compiler's major version, or 0 if any launch's code bypassed it.
  [[nodiscard]] int compiler() const;
};

// The plan's inputs, in order. A timing-only execution asks for them only if the kernel looks at
// tensor data, on which it might branch; it then starts again in full.
using InputSource = std::function<std::vector<Tensor>()>;

// Runs the plan's launches on the emulator. A kernel's faults are findings in its trace, not
// exceptions.
Execution Execute(const Plan& plan, const InputSource& inputs, const ExecuteOptions& options = {});
Execution Execute(const Plan& plan, const std::vector<Tensor>& inputs,
                  const ExecuteOptions& options = {});

}  // namespace tilebench
