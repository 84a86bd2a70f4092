#include "tilebench/runner/detail/worker_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tilebench/runner/detail/messages.h"
#include "tilebench/runner/interruption.h"
#include "tilebench/runner/run_case.h"
#include "tilebench/runner/worker.h"

namespace tilebench {
namespace {

// Of what a kernel prints past AscendC::printf. The end is kept, where a crash's message is.
constexpr size_t kMaxStrayOutputBytes = 1 << 16;
// For a lost worker to say where its kernel was and end, before it is killed.
constexpr int kGraceSeconds = 5;

Finding CrashFinding(const ProcessResult& ending, const std::string& place) {
  const char* hint = ending.signal == SIGKILL ? ", as happens when memory runs out" : "";
  return {FindingKind::kCrash, Severity::kError,
          fmt::format("the case's process {}{}{}", ending.Ending(), place, hint)};
}

Finding TimeoutFinding(double seconds, const std::string& place) {
  return {FindingKind::kTimeout, Severity::kError,
          fmt::format("stopped at {} s of host time{}; if the case is only slow, raise --timeout",
                      seconds, place)};
}

CaseResult ResultOfLostWorker(const PreparedCase& prepared, const Finding& finding) {
  CaseResult result = ResultBeforeRun(prepared);
  result.status = CaseStatus::kFail;
  result.message = fmt::format("{}: {}", Name(finding.kind), finding.message);
  result.findings = {finding};
  return result;
}

CaseResult ResultOfReply(const PreparedCase& prepared, const std::string& bytes) {
  const Json json = Decode(bytes);
  const JsonField reply(json, "a worker's reply");
  if (reply.Has("error")) {
    CaseResult result = ResultBeforeRun(prepared);
    result.message = reply["error"].AsString();
    return result;
  }
  CaseResult result = ParseReply(reply);
  result.compiled |= prepared.compiled();
  return result;
}

}  // namespace

CaseResult WorkerProcess::Run(const PreparedCase& prepared, const RunOptions& options,
                              double timeout_seconds) {
  if (!process_) Start();
  const Stopwatch watch;
  const Deadline deadline(timeout_seconds);
  // A reference function's process belongs to the suite and outlives any worker, so the outputs
  // come back to be judged here.
  const bool judges_here =
      prepared.has_reference_function() && options.verify && !options.timing_only;
  RunOptions for_worker = options;
  for_worker.verify &= !judges_here;
  for_worker.keep_outputs |= judges_here;
  const bool sent = Send(socket_.number(), JobToJson(prepared, for_worker));
  const std::string reply = sent ? AwaitReply(deadline) : "";

  CaseResult result;
  if (IsWhole(reply)) {
    result = ResultOfReply(prepared, reply);
    if (judges_here) VerifyKeptOutputs(prepared, options, result);
  } else {
    const bool is_late = deadline.passed();
    const std::string place = AskForCrashSite();
    ProcessResult ending;
    process_->Finish(Deadline(kGraceSeconds), ending);
    ThrowIfInterrupted();  // the same signal may be what ended the worker
    result = ResultOfLostWorker(
        prepared, is_late ? TimeoutFinding(timeout_seconds, place) : CrashFinding(ending, place));
    result.host.total_s = watch.Seconds();
    while (ReadSome(print_log_, result.printed)) continue;
  }
  TakeOutput();
  result.printed += std::exchange(printed_, "");
  if (result.failed()) process_.reset();
  return result;
}

void WorkerProcess::Start() {
  Channel jobs = Channel::BothWays();
  Channel output = Channel::FromChild();
  Channel crash_sites = Channel::FromChild();
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  std::vector<int> descriptors = {nothing.number(), output.theirs.number(), output.theirs.number()};
  descriptors.resize(kWorkerPrintLog + 1);
  descriptors[kWorkerSocket] = jobs.theirs.number();
  descriptors[kWorkerCrashSites] = crash_sites.theirs.number();
  print_log_ = Descriptor(memfd_create("printed", MFD_CLOEXEC));
  descriptors[kWorkerPrintLog] = print_log_.number();
  process_.emplace(
      std::vector{WorkerProgram()}, descriptors,
      ProcessOptions{.environment = {fmt::format("{}={}", kWorkerVariable, threads_)}});
  socket_ = std::move(jobs.ours);
  output_ = std::move(output.ours);
  crash_sites_ = std::move(crash_sites.ours);
}

std::string WorkerProcess::AwaitReply(const Deadline& deadline) {
  std::string reply;
  while (!IsWhole(reply) && socket_.number() >= 0 && !deadline.passed()) {
    ThrowIfInterrupted();
    std::array<pollfd, 2> ready = {{{socket_.number(), POLLIN}, {output_.number(), POLLIN}}};
    poll(ready.data(), ready.size(), kPollMilliseconds);
    if (ready[0].revents != 0) ReadSome(socket_, reply);
    if (ready[1].revents != 0) TakeOutput();
  }
  return reply;
}

std::string WorkerProcess::AskForCrashSite() {
  socket_ = {};
  std::string lines;
  pollfd ready = {crash_sites_.number(), POLLIN};
  if (poll(&ready, 1, 1000 * kGraceSeconds) > 0) ReadSome(crash_sites_, lines);
  return lines.empty() ? "" : ' ' + lines.substr(0, lines.find('\n'));
}

void WorkerProcess::TakeOutput() {
  pollfd ready = {output_.number(), POLLIN};
  if (poll(&ready, 1, 0) > 0) ReadSome(output_, printed_);
  if (printed_.size() > kMaxStrayOutputBytes) {
    printed_.erase(0, printed_.size() - kMaxStrayOutputBytes);
  }
}

}  // namespace tilebench
