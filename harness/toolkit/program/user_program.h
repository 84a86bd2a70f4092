#pragma once

#include "tilebench/base/json.h"
#include "tilebench/ops/plan.h"

namespace tilebench {

// What results give as the `op` of a case that has a `program`.
constexpr const char* kProgramOperation = "program";

// Builds a case's `program`, whose paths are absolute, for the device that the case names. The plan
// has no tensor or launch; its kernel is a HostProgram and a UserKernel, and each execution runs it
// in a process of its own. Throws InputError.
Plan PlanOfProgram(const JsonField& program, const std::string& device);

}  // namespace tilebench
