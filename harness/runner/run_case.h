#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/result.h"

namespace tilebench {

struct RunOptions {
  bool timing_only = false;  // no arithmetic, and so nothing to verify
  bool verify = true;
  bool check_hazards = true;
  bool fingerprints = false;    // fills CaseResult::fingerprint
  bool written_ranges = false;  // fills CaseResult::written_ranges
  bool keep_outputs = false;
  bool by_line = false;                    // fills the warm launches' lines
  int64_t timeline_spans = 0;              // per launch, as in TimingOptions
  std::filesystem::path dump_folder = {};  // if set, tensors go to <dump_folder>/<case>/
};

// The messages of a case that is unverified because its options asked for that.
constexpr const char* kOnlyTimed = "it was only timed";
constexpr const char* kNotChecked = "its outputs were not checked";

// What the emulator makes of a case, before any value is judged.
struct Emulation {
  Execution execution;
  CaseTiming timing;  // empty unless the execution completed
  std::vector<Finding> findings;
  double host_seconds = 0;  // HostTimes::emulate_s
};

// Executes the case, then replays and checks its traces.
Emulation Emulate(const PreparedCase& prepared, const InputSource& inputs,
                  const RunOptions& options = {});

// Emulates and verifies a case in this process, which a faulty kernel can crash or
// hang. RunSuite guards against that.
CaseResult RunCase(const PreparedCase& prepared, const RunOptions& options = {});

// Completes the result of a run that kept its outputs and did not verify them, as if it had run
// with `options`. A fault of the reference makes it an error, unless a finding has failed it.
void VerifyKeptOutputs(const PreparedCase& prepared, const RunOptions& options, CaseResult& result);

// What is known of a case's result before it runs. Its status is an error.
CaseResult ResultBeforeRun(const PreparedCase& prepared);

}  // namespace tilebench
