#include "tilebench/runner/detail/crash_site.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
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
  const auto [program, site] = ProgramOfThisThread();
  if (program == nullptr) return;
  std::array<char, 512> line;
  char* end = fmt::format_to(line.data(), "in the {} core of block {}, ", Name(program->core),
                             program->block);
  if (site == nullptr) {
    end = fmt::format_to(end, "before its first instruction\n");
  } else {
    const std::string_view path = site->file;
    const char* call = *site->call != '\0' ? site->call : "a call";
    end = fmt::format_to(end, "after {:.64s} at {:.64s}:{}\n", call,
                         path.substr(path.rfind('/') + 1), site->line);
  }
  std::ignore = write(site_descriptor, line.data(), end - line.data());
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
