#pragma once

#include <string_view>

#include "tilebench/chip/trace/launch_kind.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"
#include "tilebench/toolkit/program/detail/settings.h"

// The kernels of a program's process.
namespace tilebench::program {

struct LaunchCores {
  LaunchKind kind = LaunchKind::kVector;
  int vectors_per_cube = kVectorsPerCube;
};

// One kernel, as compiled for each kind of core. At most one is null.
struct DeviceKernel {
  const KernelRecord* vector = nullptr;
  const KernelRecord* cube = nullptr;

  [[nodiscard]] const KernelRecord& any() const { return vector != nullptr ? *vector : *cube; }
  // Those that its source asks for; or else, as the vendor's compiler decides, those that its calls
  // need.
  [[nodiscard]] LaunchCores Cores() const;
};

// Throws InputError.
void LoadKernels(const Settings& settings);

// The first whose `key` is `value`, or null.
const DeviceKernel* FindKernel(const char* KernelRecord::*key, std::string_view value);

}  // namespace tilebench::program
