#pragma once

#include <optional>
#include <string>

#include "tilebench/base/process.h"
#include "tilebench/runner/run_case.h"

namespace tilebench {

// The suite's side of one worker. The process starts anew after any case that fails, since a faulty
// kernel may have written anywhere.
class WorkerProcess {
 public:
  explicit WorkerProcess(int threads) : threads_(threads) {}

  // Run calls this if there is no process.
  void Start();
  // A crash or a timeout is a finding of the result. Throws Interruption.
  CaseResult Run(const PreparedCase& prepared, const RunOptions& options, double timeout_seconds);

 private:
  // Whole, unless the worker ends or the deadline passes first.
  std::string AwaitReply(const Deadline& deadline);
  // Where the kernel of a worker that has died or hangs was, if the worker can say.
  std::string AskForCrashSite();
  // Reads what the worker has printed, without waiting.
  void TakeOutput();

  int threads_;
  Descriptor socket_;
  Descriptor output_;  // the worker's standard output and error
  Descriptor crash_sites_;
  Descriptor print_log_;  // a file of what its kernel has printed, which outlasts a crash
  std::string printed_;
  std::optional<ChildProcess> process_;
};

}  // namespace tilebench
