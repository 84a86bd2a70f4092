#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "tilebench/toolkit/compiler/detail/recipe.h"
#include "tilebench/toolkit/compiler/detail/source_report.h"

namespace tilebench::loader {

constexpr int64_t kMaxHeaderBytes = int64_t{256} << 20;

// Paths, from the recipe's folder, with the fingerprint of what was there. They are the headers
// that a build read, and the places where a new file would have been found in their stead.
using BuildInputs = std::map<std::string, std::string>;

// A hash of the file's content, or "" if there is no such file.
std::string Fingerprint(const std::filesystem::path& file);

// Differs whenever anything but the BuildInputs could change the compiled kernel: the recipe, the
// compiler, its options, or tilebench itself. Throws InputError if there is no compiler.
std::string RecipeKey(const Recipe& recipe);

struct Compiled {
  std::string entry;      // the recipe's, unless that was a wrong guess
  BlockCores cores = {};  // that the source asks for; none if it does not say
  BuildInputs inputs = {};
};

// Builds the shared object `output`, with its other files in `scratch`. Throws InputError with the
// user's lines if the kernel does not compile.
Compiled Compile(Recipe recipe, const std::filesystem::path& scratch,
                 const std::filesystem::path& output);

}  // namespace tilebench::loader
