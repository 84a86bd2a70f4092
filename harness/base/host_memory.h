#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace tilebench {

// Bytes that this process may use: the machine's memory or, if lower, the limit of a control group
// that it lies in, as under Docker or Slurm. `root` is where /proc and /sys are looked for.
int64_t HostMemoryBytes(const std::filesystem::path& root = "/");

constexpr const char* kOutOfMemory = "this machine ran out of memory";

// A failed allocation cannot always be caught: it may come in a destructor, as the JSON library's
// allocates, or as a thread starts. From now on that calls `report` and exits with 2, not by abort.
void ExitWhenMemoryRunsOut(std::function<void()> report);

}  // namespace tilebench
