#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/process.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"

// What device and host builds share: running a compiler on a text, and learning what it read.
namespace tilebench::loader {

constexpr int64_t kMaxHeaderBytes = int64_t{256} << 20;

// Folders in a build's scratch, whose headers are found before any other, and after all others.
// The second lies deep enough for names that start with "../".
constexpr const char* kOverridesFolder = "overrides";
constexpr const char* kStandInFolder = "stand/ins/lie/here";

// Paths, from the unit's folder, with the fingerprint of what was there. They are the headers that
// a build read, and the places where a new file would have been found in their stead.
using BuildInputs = std::map<std::string, std::string>;

// A hash of the file's content, or "" if there is no such file.
std::string Fingerprint(const std::filesystem::path& file);

void WriteStandIn(const std::filesystem::path& file, std::string_view content);

// A translation unit. Paths are relative to `folder`, so a project that moves keeps its cache
// entries.
struct Unit {
  Compiler compiler;             // with every option
  std::filesystem::path folder;  // where the compiler runs
  std::string source_name;
  std::vector<std::filesystem::path> include_dirs;
  std::string text;

  // Differs whenever anything but the BuildInputs could change what is built: the unit, the
  // compiler, tilebench itself, or any of `more`.
  [[nodiscard]] std::string Key(const std::vector<std::string>& more) const;

  [[nodiscard]] ProcessResult Run(const std::vector<std::string>& arguments,
                                  const std::string& input,
                                  const std::filesystem::path& scratch) const;

  // The preprocessor's output, and in `inputs` the files that gave exactly that. `mend` gets the
  // errors of a failed attempt, and either throws or returns for another.
  std::string Preprocess(const std::filesystem::path& scratch, BuildInputs& inputs,
                         const std::function<void(std::string_view)>& mend) const;
};

}  // namespace tilebench::loader
