#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "tilebench/ops/kernel.h"
#include "tilebench/toolkit/compiler/kernel_spec.h"

namespace tilebench {

// A kernel in a user's Ascend C source file, to be given as Request::own_kernel.
//
// Tile, and so MakePlan, runs the tiling command and compiles the source or finds it in the cache;
// it throws InputError, with the user's line, if either fails. No code of the kernel's is loaded
// until a launch's entry is first called, so a process that only makes plans cannot crash on it.
class UserKernel : public Kernel {
 public:
  [[nodiscard]] virtual const std::filesystem::path& source() const = 0;
  // The user's files that the last Tile read, by their whole paths: sources, headers and scripts.
  // A night lists the commits that touched them.
  [[nodiscard]] virtual std::set<std::filesystem::path> files() const { return {source()}; }
  // Whether any Tile so far has had to run the compiler.
  [[nodiscard]] virtual bool compiled() const = 0;
  // A hash of what the last Tile built from: the source, its macros and the user's headers. It is
  // the same on every machine.
  [[nodiscard]] virtual std::string fingerprint() const = 0;
};

// Where a user's `tiling_command` runs. It is recorded in the `kernel` object, since a case
// outlives its knowledge of the file that it came from.
constexpr const char* kTilingFolder = "tiling_folder";

std::shared_ptr<const UserKernel> MakeUserKernel(loader::KernelSpec spec);

}  // namespace tilebench
