#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "tilebench/runner/run_case.h"

namespace tilebench {

constexpr double kDefaultTimeoutSeconds = 600;

class WorkerProcess;

struct SuiteOptions {
  RunOptions run = {};
  int threads = 0;  // host threads in all; 0 means HostThreads()
  // How many cases run at once, sharing the threads; 0 means one per thread, which suits many
  // small timing-only cases.
  int workers = 1;
  double timeout_seconds = kDefaultTimeoutSeconds;  // per case; 0 waits for ever
  // If set, each finished case is stored in this folder, and one found there is not run again,
  // provided that the case, its files, its device, these options and tilebench are all the same.
  std::filesystem::path journal = {};

  // Called one at a time. `done` counts the cases finished so far.
  std::function<void(const Case& next, int64_t done, int64_t total)> on_start = {};
  std::function<void(const CaseResult& result)> on_finish = {};

  std::shared_ptr<WorkerProcess> early_worker = {};  // set by StartWorkerEarly
};

// Starts the worker of a suite that has only one, so that it gets ready while the caller is still
// preparing the cases. `threads` must be final, and 0 then stands for every processor.
void StartWorkerEarly(SuiteOptions& options);

// Runs each case in a worker process, so that one that crashes or never ends fails alone. Gives a
// result per case, in order; names may repeat. Throws InputError, before any work, if a case is too
// large for this machine, and Interruption on Ctrl-C.
std::vector<CaseResult> RunSuite(const std::vector<PreparedCase>& cases,
                                 const SuiteOptions& options = {});

}  // namespace tilebench
