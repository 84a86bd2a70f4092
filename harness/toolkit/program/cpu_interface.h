#pragma once

#include <cstddef>
#include <cstdint>

#include "tilebench/toolkit/program/launch.h"

// Stands in for tikicpulib.h, through which the vendor's unit tests run a kernel on a CPU.

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
enum class KernelMode : uint8_t { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {
using ::KernelMode;

// Device memory that the host may use too. It starts as zeros.
void* GmAlloc(size_t bytes);
void GmFree(void* memory);
void SetKernelMode(KernelMode mode);
}  // namespace AscendC
// NOLINTEND(readability-identifier-naming)

namespace tilebench::program {
void SetTilingKey(uint64_t key);
uint64_t TilingKey();
// Waits for the launch before it.
void FinishCpuLaunch();
}  // namespace tilebench::program

#define ICPU_SET_TILING_KEY(key) ::tilebench::program::SetTilingKey(key)
// `kernel` is a __global__ function, or anything that calls one.
#define ICPU_RUN_KF(kernel, blocks, ...) \
  (kernel(__VA_ARGS__), ::tilebench_launch(0, blocks), ::tilebench::program::FinishCpuLaunch())

// The key is known only at the launch, so SetKernelMode must say where its branch runs.
#ifdef TILEBENCH_PROGRAM
#define TILING_KEY_VAR (::tilebench::program::TilingKey())
#undef KERNEL_TASK_TYPE
#define KERNEL_TASK_TYPE(key, type) TILEBENCH_TASK_TYPE("tilebench.task", true, KERNEL_TYPE_UNKNOWN)
#endif
