#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilebench/ops/launch_param.h"
#include "tilebench/toolkit/compiler/detail/kernel_spec.h"

namespace tilebench::loader {

// The exported function of a compiled kernel. It takes a pointer for each argument: the device
// address itself, or the address of a scalar.
constexpr const char* kEntrySymbol = "tilebench_entry";
using EntryFunction = void (*)(void* const*);

// The file names under which the compiler sees the code that we add.
constexpr const char* kEntryFile = "<kernel.entry>";
constexpr const char* kDefinesFile = "<kernel.defines>";
constexpr const char* kTilingFile = "<kernel.tiling>";

// Everything that a compiled kernel is made from, apart from the headers that it includes. Paths
// are relative to `folder`, so a project that moves keeps its cache entries.
struct Recipe {
  std::filesystem::path folder;  // the source's
  std::string source_name;
  std::string entry;
  std::string device;
  std::vector<std::filesystem::path> include_dirs;
  std::string text;  // the translation unit: macros, the source, and the exported function
};

// What varies between the builds of one kernel.
struct Variant {
  CoreKind core = CoreKind::kVector;
  const std::vector<Argument>& args;
  const HostTiling& host;
  const Tuning& tuning;
};

// As UTF-8. Throws InputError if it cannot be read, as does MakeRecipe.
std::string ReadSource(const KernelSpec& spec);

Recipe MakeRecipe(const KernelSpec& spec, const LaunchParam& param, const Variant& variant);

}  // namespace tilebench::loader
