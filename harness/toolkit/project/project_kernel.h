#pragma once

#include <memory>

#include "tilebench/toolkit/compiler/user_kernel.h"
#include "tilebench/toolkit/project/project.h"

namespace tilebench::project {

// The project's kernel for one call, which has its signature applied. `spec` is the project's
// KernelBuild with the case's changes. An output that the plan lists takes its shape from there;
// any other gets memory, and is not checked.
//
// `tuning.block_dim` is the number of cores that the tiling is told of, and it has the last word.
std::shared_ptr<const UserKernel> MakeProjectKernel(std::shared_ptr<const Project> project,
                                                    Call call, size_t signature,
                                                    loader::KernelSpec spec);

}  // namespace tilebench::project
