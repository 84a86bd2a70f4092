#pragma once

#include <filesystem>
#include <vector>

#include "tilebench/ops/kernel_info.h"
#include "tilebench/toolkit/compiler/kernel_spec.h"

namespace tilebench::loader {

// The shared object that each kind of core runs. They differ only in a mixed kernel.
struct Libraries {
  std::filesystem::path vector;
  std::filesystem::path cube;
};

// The device tensor through which a Matmul's tiles reach UB.
constexpr const char* kMatmulScratch = "Matmul's workspace";

// The Entry that loads the libraries when first called, and passes the kernel its `args`. It is
// given the addresses of `tensors`, in their order. The workspace is passed `workspace_offset`
// bytes in.
Entry LoadedEntry(Libraries libraries, std::vector<Argument> args,
                  std::vector<DeviceTensor> tensors, int64_t workspace_offset);

}  // namespace tilebench::loader
