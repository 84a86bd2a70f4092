#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// The folder of compiled kernels, which any number of processes may share. Each build first removes
// the entries that nothing has used for 30 days.
namespace tilebench {

// $TILEBENCH_CACHE, else tilebench under the user's XDG cache folder. It need not exist.
std::filesystem::path CacheFolder();

struct CachedKernel {
  std::filesystem::path source;  // where it was when it was compiled
  std::string entry;
  std::string device;
  std::filesystem::path library;
  int64_t bytes = 0;
};

// The undamaged entries, by source.
std::vector<CachedKernel> ListCache();

// Removes every entry, waiting for builds under way, and nothing else that the folder holds.
void ClearCache();

}  // namespace tilebench
