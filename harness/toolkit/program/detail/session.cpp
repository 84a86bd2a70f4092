#include "tilebench/toolkit/program/detail/session.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "platform/platform_info.h"
#include "tilebench/base/error.h"
#include "tilebench/base/parallel.h"
#include "tilebench/chip/device/device_file.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/toolkit/program/detail/host_access.h"
#include "tilebench/toolkit/program/detail/kernels.h"
#include "tilebench/toolkit/program/detail/log.h"
#include "tilebench/toolkit/program/launch.h"

namespace tilebench::program {
namespace {

// Many times any chip's memory, unless this process may not reserve as much.
int64_t ReservableBytes() {
  constexpr int64_t kLeastBytes = int64_t{1} << 30;
  int64_t bytes = int64_t{1} << 40;
  for (; bytes > kLeastBytes; bytes /= 2) {
    try {
      return Buffer(2 * bytes).size() / 2;  // the rest is for the program
    } catch (const InputError&) {
      continue;
    }
  }
  return bytes;
}

Session* StartSession() {
  const char* settings = std::getenv(kSettingsVariable);
  if (settings == nullptr) {
    fmt::print(stderr, "acl's calls work only in a program that `tilebench exec` runs\n");
    std::_Exit(EXIT_FAILURE);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(kLogDescriptor, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that a crash loses no line
  try {
    const Json json = ParseJson(settings, kSettingsVariable);
    unsetenv(kSettingsVariable);
    // NOLINTNEXTLINE(cppcoreguidelines-owning-memory): it is never destroyed
    auto* session = new Session(FromJson<Settings>(JsonField(json, kSettingsVariable)));
    SetHostThreads(session->settings.threads);
    host::SetProcessPlatform(fe::PlatFormInfos(session->settings.device));
    WatchHostAccesses(*session);
    LoadKernels(session->settings);
    return session;
  } catch (const InputError& error) {
    LogStop(error.what());
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace

Session& Session::Get() {
  static Session& session = *StartSession();
  return session;
}

Session::Session(Settings given)
    : settings(std::move(given)),
      device(LoadDevice(settings.device)),
      runtime(device, ReservableBytes()),
      is_destroyed(runtime.streams().count()) {}

std::byte* Session::Allocate(size_t bytes, Allocation::Reach reach, const Site& site) {
  using enum Allocation::Reach;
  const int64_t room = reach == kHost ? runtime.arena().memory()->size() : FreeDeviceBytes();
  if (bytes > static_cast<size_t>(room)) return nullptr;
  const auto size = static_cast<int64_t>(bytes);
  std::byte* start = runtime.Allocate(
      {.name = fmt::format("buffer {}, from {}", ++buffers, Describe(site)),
       .role = reach == kBoth ? Allocation::Role::kResult : Allocation::Role::kWorkspace,
       .bytes = size,
       .reach = reach});
  if (start == nullptr || size == 0) return start;
  if (reach == kDevice) std::memset(start, kPoisonByte, bytes);
  // What the host's own code writes there cannot be seen, so all counts as written.
  const int64_t offset = runtime.OffsetOf(start);
  if (reach == kBoth) runtime.arena().NoteHostWrite({{offset, offset + size}});
  return start;
}

int64_t Session::FreeDeviceBytes() const {
  int64_t bytes = device.capacity(Space::kGm);
  for (const Allocation& allocation : runtime.arena().allocations()) {
    if (!allocation.freed() && allocation.reach != Allocation::Reach::kHost) {
      bytes -= allocation.bytes;
    }
  }
  return std::max<int64_t>(bytes, 0);
}

void Session::LogPending() {
  while (logged_findings < runtime.findings().size()) {
    LogFinding(runtime.findings()[logged_findings++]);
  }
  if (runtime.traces().empty()) return;
  for (const HostRead& read : std::exchange(runtime.traces().back().host_reads, {})) {
    LogHostRead(read);
  }
}

void Session::Stop(const std::string& reason) {
  LogPending();
  LogStop(reason);
  std::fflush(stdout);
  std::_Exit(EXIT_FAILURE);
}

// A call through a pointer has no line, and must not take the last one's.
ApiCall::ApiCall(const char* name) : site(CallSite(name)) {
  tilebench_core()->site = nullptr;
  OpenArena(session.runtime);
}

ApiCall::~ApiCall() {  // NOLINT(bugprone-exception-escape): a log that fails ends the program
  session.LogPending();
  CloseArena(runtime);
}

aclError ApiCall::Refuse(FindingKind kind, const std::string& problem) const {
  return Code(runtime.Report(kind, site, problem));
}

aclError ApiCall::Code(bool is_done) const {
  return is_done ? ACL_SUCCESS : session.last_error = ACL_ERROR_RT_PARAM_INVALID;
}

std::optional<int> ApiCall::StreamOf(aclrtStream stream) const {
  if (stream == nullptr) return Streams::kDefault;
  const uint64_t number = reinterpret_cast<uint64_t>(stream) - kFirstStreamHandle;
  if (number <= Streams::kDefault || number >= session.is_destroyed.size()) {
    runtime.Report(FindingKind::kIllegalInstruction, site,
                   "its stream is none that aclrtCreateStream has made");
  } else if (session.is_destroyed[number]) {
    runtime.Report(FindingKind::kUseAfterFree, site, "its stream has been destroyed");
  } else {
    return static_cast<int>(number);
  }
  return std::nullopt;
}

}  // namespace tilebench::program

void tilebench_start() { tilebench::program::Session::Get(); }
