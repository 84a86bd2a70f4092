#include "tilebench/runner/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <thread>

#include "tilebench/base/host_memory.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/process.h"
#include "tilebench/chip/emulator/running_program.h"
#include "tilebench/runner/detail/crash_site.h"
#include "tilebench/runner/detail/messages.h"

namespace tilebench {
namespace {

bool this_program_serves = false;

// The parent's end of the socket closes however the parent ends, or when it gives up waiting.
void ExitWithTheParent() {
  pollfd hangup = {kWorkerSocket, POLLRDHUP};
  while (poll(&hangup, 1, -1) < 0) continue;
  ReportRunningSites();
  std::_Exit(0);
}

Json Answer(const std::string& request) {
  try {
    ClearPrintLog();
    const Job job = ParseJob(Decode(request));
    return ReplyToJson(RunCase(PreparedCase(job.spec, job.answers), job.options));
  } catch (const std::bad_alloc&) {
    return {{"error", kOutOfMemory}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

[[noreturn]] void Serve(int threads) {
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C is for the parent to act on
  const rlimit no_core_dumps = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // so that a crash loses nothing printed before it
  for (const int own : {kWorkerSocket, kWorkerCrashSites, kWorkerPrintLog}) {
    fcntl(own, F_SETFD, FD_CLOEXEC);
  }
  ReportCrashSitesTo(kWorkerCrashSites);
  KeepPrintLog(kWorkerPrintLog);
  ExitWhenMemoryRunsOut([] { Send(kWorkerSocket, {{"error", kOutOfMemory}}); });
  std::thread(ExitWithTheParent).detach();
  SetHostThreads(threads);

  Descriptor socket(kWorkerSocket);
  for (std::string request; ReadSome(socket, request);) {
    if (IsWhole(request)) Send(socket.number(), Answer(std::exchange(request, "")));
  }
  std::_Exit(0);
}

}  // namespace

void ServeIfWorker() {
  this_program_serves = true;
  const char* threads = std::getenv(kWorkerVariable);
  if (threads == nullptr) return;
  const int count = std::stoi(threads);
  unsetenv(kWorkerVariable);
  Serve(count);
}

std::string WorkerProgram() {
  if (this_program_serves) return std::filesystem::read_symlink("/proc/self/exe");
  const std::filesystem::path installed = InstallRoot() / "bin/tilebench";
  return exists(installed) ? installed : InstallRoot() / "tilebench";
}

}  // namespace tilebench
