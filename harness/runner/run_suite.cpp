#include "tilebench/runner/run_suite.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "tilebench/base/parallel.h"
#include "tilebench/runner/detail/journal.h"
#include "tilebench/runner/detail/worker_process.h"
#include "tilebench/runner/interruption.h"
#include "tilebench/runner/reference_function.h"

namespace tilebench {
namespace {

// Deals the cases, in order, to whichever worker is free.
class SuiteRun {
 public:
  SuiteRun(const std::vector<PreparedCase>& cases, const SuiteOptions& options)
      : cases_(cases), options_(options), results_(cases.size()) {}

  // One host thread calls this for each worker.
  void Drive(WorkerProcess& worker) {
    try {
      for (size_t index = next_++; index < cases_.size(); index = next_++) RunOne(index, worker);
    } catch (...) {
      next_ = cases_.size();  // the other workers stop after their present case
      throw;
    }
  }

  std::vector<CaseResult> TakeResults() { return std::move(results_); }

 private:
  void RunOne(size_t index, WorkerProcess& worker) {
    ThrowIfInterrupted();
    const PreparedCase& prepared = cases_[index];
    if (options_.on_start) {
      const std::lock_guard lock(reporting_);
      options_.on_start(prepared.spec(), done_, std::ssize(cases_));
    }
    results_[index] = ResumeOrRun(prepared, worker);
    results_[index].arguments = prepared.spec().ShortArguments();
    const std::lock_guard lock(reporting_);
    ++done_;
    if (options_.on_finish) options_.on_finish(results_[index]);
  }

  CaseResult ResumeOrRun(const PreparedCase& prepared, WorkerProcess& worker) const {
    const auto run = [&] { return worker.Run(prepared, options_.run, options_.timeout_seconds); };
    if (options_.journal.empty()) return run();
    const std::filesystem::path entry = JournalEntry(options_.journal, prepared, options_.run);
    if (std::optional<CaseResult> earlier = ReadJournalEntry(entry)) return *std::move(earlier);
    CaseResult result = run();
    WriteJournalEntry(entry, result);
    return result;
  }

  const std::vector<PreparedCase>& cases_;
  const SuiteOptions& options_;
  std::vector<CaseResult> results_;
  std::atomic<size_t> next_ = 0;
  std::mutex reporting_;
  int64_t done_ = 0;
};

}  // namespace

void StartWorkerEarly(SuiteOptions& options) {
  if (options.workers != 1) return;
  options.early_worker = std::make_shared<WorkerProcess>(options.threads);
  options.early_worker->Start();
}

std::vector<CaseResult> RunSuite(const std::vector<PreparedCase>& cases,
                                 const SuiteOptions& options) {
  if (cases.empty()) return {};
  if (!options.run.timing_only) std::ranges::for_each(cases, &PreparedCase::RequireMemory);
  SetReferenceTimeout(options.timeout_seconds);
  const int threads = options.threads > 0 ? options.threads : HostThreads();
  const int workers =
      std::min<int64_t>(options.workers > 0 ? options.workers : threads, std::ssize(cases));
  const int threads_each = std::max(1, threads / workers);

  SuiteRun run(cases, options);
  const auto drive_new_worker = [&] {
    WorkerProcess worker(threads_each);
    run.Drive(worker);
  };
  {
    const InterruptionScope scope;
    std::vector<std::future<void>> others;
    for (int worker = 1; worker < workers; ++worker) {
      others.push_back(std::async(std::launch::async, drive_new_worker));
    }
    if (options.early_worker) {
      run.Drive(*options.early_worker);
    } else {
      drive_new_worker();
    }
    for (std::future<void>& other : others) other.get();
  }
  ThrowIfInterrupted();
  return run.TakeResults();
}

}  // namespace tilebench
