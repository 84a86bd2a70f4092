#include "tilebench/toolkit/program/detail/host_access.h"

#include <execinfo.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ostream>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/running_program.h"
#include "tilebench/toolkit/program/detail/log.h"

namespace tilebench::program {
namespace {

Session* watched = nullptr;

// The arena begins on a page, and its guard gaps keep any two allocations out of one.
Interval PagesAround(Interval bytes) {
  static const int64_t page = sysconf(_SC_PAGESIZE);
  return {RoundDown(bytes.begin, page), RoundUp(bytes.end, page)};
}

void Protect(const Runtime& runtime, Interval pages, int allowed) {
  mprotect(runtime.arena().base() + pages.begin, pages.end - pages.begin, allowed);
}

Interval BytesOf(const Allocation& allocation) {
  return {allocation.offset, allocation.offset + allocation.bytes};
}

Interval UsedPages(const Runtime& runtime) {
  const std::vector<Allocation>& all = runtime.arena().allocations();
  return all.empty() ? Interval() : PagesAround({0, BytesOf(all.back()).end});
}

// What the unfinished copies do with the host's buffers, by the call that began each.
struct HostUse {
  Site site;
  Interval bytes;
  bool writes = false;
};

std::vector<HostUse> UnfinishedHostUses(Runtime& runtime) {
  std::vector<HostUse> uses;
  for (Streams::Task& task : runtime.streams().unfinished()) {
    if (!task.is_copy) continue;
    for (const bool writes : {true, false}) {
      for (const Interval& bytes : writes ? task.bytes().written : task.bytes().read) {
        const Allocation& allocation = *runtime.arena().Nearest(bytes.begin);
        if (allocation.reach == Allocation::Reach::kDevice || allocation.freed()) break;
        uses.push_back({task.site, bytes, writes});
      }
    }
  }
  return uses;
}

// A system call that fills a buffer cannot be told that a part of a page is in use, so such a page
// stays writable.
Interval PagesWithin(const Runtime& runtime, Interval bytes) {
  const Interval whole = BytesOf(*runtime.arena().Nearest(bytes.begin));
  const Interval around = PagesAround(bytes);
  return {bytes.begin == whole.begin ? around.begin : PagesAround({0, bytes.begin}).end,
          bytes.end == whole.end ? around.end : PagesAround({bytes.end, 0}).begin};
}

// For a fault in a live buffer of the host's. The program goes on, with that page open.
void OnUnfinishedCopy(Runtime& runtime, const Allocation& buffer, int64_t offset,
                      std::span<void* const> stack) {
  const Interval page = PagesAround({offset, offset + 1});
  const std::vector<HostUse> uses = UnfinishedHostUses(runtime);
  // Only where the page could be read was the fault certainly a store's.
  const bool is_store = std::ranges::none_of(
      uses, [&](const HostUse& use) { return use.writes && FirstShared({use.bytes}, {page}); });
  const auto use = std::ranges::find_if(uses, [&](const HostUse& each) {
    return (each.writes || is_store) && FirstShared({each.bytes}, {{offset, offset + 1}});
  });
  if (use == uses.end()) return Protect(runtime, page, PROT_READ | PROT_WRITE);
  LogFault(FindingKind::kMissingSync,
           fmt::format("{} byte {} of '{}', which {} may still be {}; call "
                       "aclrtSynchronizeStream first",
                       use->writes ? "uses" : "writes", offset - buffer.offset, buffer.name,
                       Describe(use->site), use->writes ? "writing" : "reading"),
           stack);
  Protect(runtime, PagesAround(BytesOf(buffer)), PROT_READ | PROT_WRITE);
}

// Returns only if the program can go on.
void OnFaultInArena(Session& session, const void* address, std::span<void* const> stack) {
  const std::scoped_lock lock(session.mutex);
  const Allocation& buffer = *session.runtime.AllocationAt(address);
  const int64_t offset = session.runtime.OffsetOf(address);
  const auto stop = [&](FindingKind kind, const std::string& which) {
    LogFault(
        kind,
        fmt::format("uses byte {} of '{}', which {}", offset - buffer.offset, buffer.name, which),
        stack);
    session.Stop();
  };
  if (buffer.freed()) stop(FindingKind::kUseAfterFree, buffer.freed_by + " has freed");
  if (buffer.reach == Allocation::Reach::kDevice) {
    stop(FindingKind::kOutOfBounds, "is device memory; the host must copy it with aclrtMemcpy");
  }
  if (!FirstShared({PagesAround(BytesOf(buffer))}, {{offset, offset + 1}})) {
    stop(FindingKind::kOutOfBounds, fmt::format("has {} bytes", buffer.bytes));
  }
  OnUnfinishedCopy(session.runtime, buffer, offset, stack);
}

// A fault in the arena comes from a plain load or store, so only that path may allocate.
void OnFatalSignal(int signal, siginfo_t* fault, void* /*context*/) {
  std::array<void*, 48> frames{};
  std::span<void* const> stack(frames.data(), backtrace(frames.data(), frames.size()));
  // The program's frames follow the system's return from this handler.
  const auto last_of_ours = std::ranges::find(stack, __builtin_return_address(0));
  if (last_of_ours != stack.end()) stack = {last_of_ours + 1, stack.end()};

  PlaceText place;
  const std::string_view in_kernel = DescribeProgramOfThisThread(place);
  if (signal == SIGSEGV && fault->si_code > 0 && in_kernel.empty() &&
      watched->runtime.AllocationAt(fault->si_addr) != nullptr) {
    return OnFaultInArena(*watched, fault->si_addr, stack);
  }
  std::array<char, 2 * sizeof place> text{};
  char* end = fmt::format_to(text.data(), "was ended by signal {} ({:.64s}){}{}", signal,
                             strsignal(signal), in_kernel.empty() ? "" : " ", in_kernel);
  LogFault(FindingKind::kCrash, {text.data(), end}, in_kernel.empty() ? stack : stack.first(0));
  LogStop();
  _exit(EXIT_FAILURE);
}

// Faults where the program's own loads would.
void Touch(const void* data, size_t bytes) {
  if (watched == nullptr || watched->runtime.AllocationAt(data) == nullptr) return;
  const auto* start = static_cast<const volatile char*>(data);
  const int64_t offset = watched->runtime.OffsetOf(data);
  for (size_t at = 0; at < bytes; at = PagesAround({0, offset + int64_t(at) + 1}).end - offset) {
    [[maybe_unused]] const char byte = start[at];
  }
}

}  // namespace

void WatchHostAccesses(Session& session) {
  watched = &session;
  std::array<void*, 1> frame{};
  backtrace(frame.data(), frame.size());         // its first call loads a library
  static std::array<char, 1 << 18> spare_stack;  // for a program whose own has overflowed
  const stack_t spare = {.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&spare, nullptr);
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = OnFatalSignal;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
}

void OpenArena(const Runtime& runtime) {
  Protect(runtime, UsedPages(runtime), PROT_READ | PROT_WRITE);
}

void CloseArena(Runtime& runtime) {
  Intervals open;
  for (const Allocation& allocation : runtime.arena().allocations()) {
    if (allocation.freed() || allocation.reach == Allocation::Reach::kDevice) continue;
    open.push_back(PagesAround(BytesOf(allocation)));
  }
  for (const Interval& pages : Without({UsedPages(runtime)}, open)) {
    Protect(runtime, pages, PROT_NONE);
  }
  Intervals read_only;
  Intervals closed;
  for (const HostUse& use : UnfinishedHostUses(runtime)) {
    (use.writes ? closed : read_only).push_back(use.bytes);
  }
  for (const Interval& bytes : Merged(std::move(read_only))) {
    const Interval pages = PagesWithin(runtime, bytes);
    if (pages.begin < pages.end) Protect(runtime, pages, PROT_READ);
  }
  for (const Interval& bytes : Merged(std::move(closed))) {
    Protect(runtime, PagesAround(bytes), PROT_NONE);
  }
}

}  // namespace tilebench::program

// The linker sends a program's own calls here.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {
ssize_t __wrap_write(int descriptor, const void* data, size_t bytes) {
  tilebench::program::Touch(data, bytes);
  return write(descriptor, data, bytes);
}

size_t __wrap_fwrite(const void* data, size_t size, size_t count, FILE* file) {
  tilebench::program::Touch(data, size * count);
  return std::fwrite(data, size, count, file);
}

std::ostream* __wrap__ZNSo5writeEPKcl(std::ostream* stream, const char* data,
                                      std::streamsize bytes) {
  tilebench::program::Touch(data, bytes);
  return &stream->write(data, bytes);
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
