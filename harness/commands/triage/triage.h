#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/commands/triage/triage_report.h"
#include "tilebench/runner/run_suite.h"
#include "tilebench/runner/tensor_file.h"

namespace tilebench {

struct DumpedOutput {
  std::string name;  // may be left empty if the case has one output
  TensorFile file;
};

struct TriageOptions {
  std::vector<DumpedOutput> dumps = {};  // if there are none, the emulated outputs are examined
  int64_t other_orders = 3;              // of atomic adds
  SuiteOptions suite = {};               // for the worker that runs the kernel
};

// Throws InputError before any work if a file does not fit, or if there is nothing to compare with.
TriageReport TriageCase(const PreparedCase& prepared, const TriageOptions& options = {});

// All that needs no operator. Either file's description fills the gaps in the other's.
TriageReport TriageFiles(DumpedOutput actual, TensorFile expected);

}  // namespace tilebench
