#pragma once

#include <cstdint>
#include <filesystem>

namespace tilebench {

// Bytes that this process may use: the machine's memory or, if lower, the limit of a control group
// that it lies in, as under Docker or Slurm. `root` is where /proc and /sys are looked for.
int64_t HostMemoryBytes(const std::filesystem::path& root = "/");

}  // namespace tilebench
