#pragma once

#include <string>
#include <vector>

#include "tilebench/toolkit/compiler/kernel_spec.h"
#include "tilebench/toolkit/project/detail/source_tree.h"

namespace tilebench::project {

// The operators whose host code this one's may need.
std::vector<std::string> DependenciesOf(const SourceTree& tree);

// Sets what the project's CMake files and its repository's ascendc_config.json say of the kernel
// for that chip: its source, automatic synchronisation, macros and include folders.
void ApplyBuildSettings(const SourceTree& tree, const std::string& op, const std::string& chip,
                        loader::KernelSpec& spec);

// For an operator that was copied out of a repository without its ascendc_config.json: that
// automatic synchronisation is only assumed. Otherwise empty.
std::string NoticeOnAutoSync(const SourceTree& tree);

}  // namespace tilebench::project
