#include "tilebench/runner/detail/crash_site.h"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>
#include <tuple>

#include "tilebench/chip/emulator/running_program.h"

namespace tilebench {
namespace {

int site_descriptor = -1;

// A signal handler calls this, so it must not allocate.
void WriteKernelSite() {
  PlaceText line;
  const size_t length = DescribeProgramOfThisThread(line).size();
  if (length == 0) return;
  line[length] = '\n';
  std::ignore = write(site_descriptor, line.data(), length + 1);
}

}  // namespace

void ReportCrashSitesTo(int descriptor) {
  site_descriptor = descriptor;
  struct sigaction fatal {};
  fatal.sa_flags = SA_RESETHAND;
  fatal.sa_handler = [](int signal) {
    WriteKernelSite();
    std::raise(signal);
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    sigaction(signal, &fatal, nullptr);
  }
}

void ReportRunningSites() {
  std::signal(SIGUSR1, [](int /*signal*/) { WriteKernelSite(); });
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    tgkill(getpid(), std::stoi(thread.path().filename()), SIGUSR1);
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

}  // namespace tilebench
