#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilebench/chip/device/device.h"
#include "tilebench/toolkit/compiler/host_build.h"
#include "tilebench/toolkit/compiler/kernel_spec.h"

// What a user's source declares, as clang understands it. Answers are cached as builds are. Both
// functions throw InputError if the kernel compiler is not clang, or if a header is missing.
namespace tilebench {

struct Declaration {
  std::string name;                // with its namespaces
  std::vector<std::string> parts;  // a struct's public data members, or a function's parameters
};

// The outermost structs that are defined with `filter` in their qualified names.
std::vector<Declaration> HostStructs(const std::filesystem::path& source,
                                     const HostOptions& options, const std::string& filter);

// The names of the entry's parameters, with "" for one that has none.
std::vector<std::string> KernelParameters(const loader::KernelSpec& spec, const Device& device);

}  // namespace tilebench
