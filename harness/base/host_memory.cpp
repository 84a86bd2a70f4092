#include "tilebench/base/host_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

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

}  // namespace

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
