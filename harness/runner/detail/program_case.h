#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/ops/execute.h"
#include "tilebench/runner/run_case.h"

// What is different about a case that has a `program`: its host code takes the place of the case's
// tensors, tiling and reference.
namespace tilebench {

inline bool IsProgram(const JsonField& definition) { return definition.Has("program"); }

// "add_4096_ascend910b2": its first source, its arguments and its device.
std::string NameOfProgram(const JsonField& definition);

// Builds the program. Throws InputError, also for a key that such a case cannot use.
Plan PlanOfProgramCase(const JsonField& definition);

// The host's findings, and then those of its launches, each of which names its launch's line. One
// that a loop repeats stands once.
std::vector<Finding> FindingsOfProgram(const ProgramOutcome& program,
                                       std::vector<Finding> of_launches);

// For a result without an error among its findings.
std::pair<CaseStatus, std::string> StatusOfProgram(const ProgramOutcome& program,
                                                   const CaseResult& result,
                                                   const RunOptions& options);

}  // namespace tilebench
