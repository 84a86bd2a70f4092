#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/ops/launch_param.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"
#include "tilebench/toolkit/compiler/kernel_spec.h"

namespace tilebench::loader {

// What a compiled kernel exports as kEntrySymbol. It takes a pointer for each argument: the device
// address itself, or the address of a scalar.
using EntryFunction = void (*)(void* const*);

// It is declared if the source has defined ASCENDC_CUBE_ONLY.
constexpr const char* kCubeOnlySymbol = "tilebench_cube_only";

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
  int architecture = 0;
  CoreKind core = CoreKind::kVector;
  // Where the case does not say, the source may: see Compile.
  bool guesses_entry = false;
  bool guesses_core = false;
  bool for_debugger = false;
  bool for_chip = false;
  std::optional<uint64_t> wrapped_key;  // the tiling key, if KernelSpec::is_wrapped
  HeaderFinder find_header;
  std::vector<std::string> cxxflags;
  std::string body;       // the case's macros, and the source
  std::string arguments;  // of the call of the entry

  // The translation unit: the device's macros, the body, and the exported function.
  [[nodiscard]] std::string Text() const;
};

// What varies between the builds of one kernel.
struct Variant {
  std::optional<CoreKind> core;  // none: the cube if the source asks for that alone
  const std::vector<Argument>& args;
  const HostTiling& host;
  const Tuning& tuning;
};

// Throws InputError if the source cannot be read.
Recipe MakeRecipe(const KernelSpec& spec, const LaunchParam& param, const Variant& variant);

}  // namespace tilebench::loader
