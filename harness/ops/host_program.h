#pragma once

#include "tilebench/ops/execute.h"

namespace tilebench {

// A kernel that is also one of these makes its own allocations and launches as it runs. Its plan
// lists none, and Execute hands it the work.
class HostProgram {
 public:
  virtual ~HostProgram() = default;

  // Computes every value, whatever the options, since the host's code may look at any.
  [[nodiscard]] virtual Execution Run(const ExecuteOptions& options) const = 0;
};

// Null for any other plan.
inline const HostProgram* ProgramOf(const Plan& plan) {
  return dynamic_cast<const HostProgram*>(plan.kernel.get());
}

}  // namespace tilebench
