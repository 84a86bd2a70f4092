#include "tilebench/base/host_memory.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <mutex>
#include <new>
#include <string>
#include <utility>

namespace tilebench {
namespace {

// The lowest limit of `group` and the groups above it. A file that says "max" sets none.
int64_t LimitOfGroup(const std::filesystem::path& mount, std::filesystem::path group,
                     const char* file) {
  int64_t bytes = INT64_MAX;
  for (group = group.relative_path();; group = group.parent_path()) {
    if (int64_t limit = 0; std::ifstream(mount / group / file) >> limit) {
      bytes = std::min(bytes, limit);
    }
    if (group.empty()) return bytes;
  }
}

struct MemoryWatch {
  std::atomic<bool> allocation_failed = false;
  std::function<void()> report;
  void* reserve = std::malloc(4 << 20);  // set free so that `report` can allocate
  std::terminate_handler otherwise = std::get_terminate();
};

// Never destroyed, since a thread may fail while the program exits.
MemoryWatch& TheMemoryWatch() {
  static auto* const watch = new MemoryWatch;
  return *watch;
}

bool IsEndingForLackOfMemory() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    return true;
  } catch (const std::exception& error) {
    // This is how oneTBB says that it has no room for a thread's stack.
    if (std::string_view(error.what()).starts_with("pthread_create")) return true;
  } catch (...) {
  }
  return TheMemoryWatch().allocation_failed;
}

[[noreturn]] void OnTerminate() {
  MemoryWatch& watch = TheMemoryWatch();
  if (!IsEndingForLackOfMemory()) watch.otherwise();
  // Other threads wait here. This one comes by again if the report fails too.
  static std::recursive_mutex reporting;
  reporting.lock();
  std::free(std::exchange(watch.reserve, nullptr));
  if (const auto report = std::exchange(watch.report, nullptr)) report();
  std::_Exit(2);
}

}  // namespace

void ExitWhenMemoryRunsOut(std::function<void()> report) {
  TheMemoryWatch().report = std::move(report);
  std::set_terminate(OnTerminate);
  std::set_new_handler([] {
    TheMemoryWatch().allocation_failed = true;
    throw std::bad_alloc();
  });
}

int64_t HostMemoryBytes(const std::filesystem::path& root) {
  int64_t bytes = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  const std::filesystem::path mount = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is "number:controllers:path". Version 2 of control groups names no controllers.
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    if (controllers.empty()) bytes = std::min(bytes, LimitOfGroup(mount, path, "memory.max"));
    if (controllers == "memory") {
      bytes = std::min(bytes, LimitOfGroup(mount / "memory", path, "memory.limit_in_bytes"));
    }
  }
  return bytes;
}

}  // namespace tilebench
