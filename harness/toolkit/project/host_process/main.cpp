// project_host LIBRARY: loads a project's host code, reads a HostRequest on standard input, and
// writes a HostReply to standard output. What the code prints or logs goes to standard error.
#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <iostream>
#include <nlohmann/json.hpp>

#include "platform/platform_info.h"
#include "tilebench/toolkit/project/host_process/frameworks.h"

namespace tilebench::project {
namespace {

FILE* replies = nullptr;
const char* library_path = "";

[[noreturn]] void Send(const HostReply& reply) {
  fmt::print(replies, "{}", FormatJson(ToJson(reply)));
  std::fflush(nullptr);
  std::_Exit(0);
}

[[noreturn]] void SendCrash(const std::string& cause) {
  alarm(1);  // after a signal, what follows may wait for a lock for ever
  HostReply reply{.failure = "crashed: " + cause};
  std::array<void*, 64> frames{};
  for (void* frame : std::span(frames.data(), backtrace(frames.data(), frames.size()))) {
    Dl_info place{};
    if (dladdr(frame, &place) == 0 || std::strcmp(place.dli_fname, library_path) != 0) continue;
    // A return address lies just past its call.
    reply.addresses.push_back(static_cast<char*>(frame) - static_cast<char*>(place.dli_fbase) - 1);
  }
  Send(reply);
}

// No exception is caught, so the stack is still that of the throw.
[[noreturn]] void SendUncaught() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    SendCrash(error.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no words to give
  }
  SendCrash("it threw something that nothing caught");
}

[[noreturn]] void Serve(const char* library) {
  replies = fdopen(dup(STDOUT_FILENO), "w");
  library_path = library;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::set_terminate(SendUncaught);
  for (const int fatal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    std::signal(fatal, [](int number) { SendCrash(strsignal(number)); });
  }

  const Json given = Json::parse(std::cin);
  const auto request = FromJson<HostRequest>(JsonField(given, "the request"));
  host::SetProcessPlatform(fe::PlatFormInfos(LoadDevice(request.device), request.call.cube_cores,
                                             request.call.vector_cores));
  if (dlopen(library, RTLD_LAZY) == nullptr) {
    fmt::print(stderr, "{}\n", dlerror());
    Send({.failure = "cannot be loaded"});
  }
  Send(IsMkiLoaded() ? AnswerForMki(request) : AnswerForOpDef(request));
}

}  // namespace
}  // namespace tilebench::project

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): see SendUncaught
  if (count == 2) tilebench::project::Serve(arguments[1]);
  return 2;
}
