#pragma once

#include <filesystem>
#include <string>

#include "tilebench/toolkit/compiler/detail/recipe.h"
#include "tilebench/toolkit/compiler/detail/source_report.h"
#include "tilebench/toolkit/compiler/detail/unit.h"

namespace tilebench::loader {

// As Unit::Key. Throws InputError if there is no compiler.
std::string RecipeKey(const Recipe& recipe);

struct Compiled {
  std::string entry;      // the recipe's, unless that was a wrong guess
  BlockCores cores = {};  // that the source asks for; none if it does not say
  BuildInputs inputs = {};
};

// The recipe's translation unit. Throws InputError if there is no compiler.
Unit KernelUnit(const Recipe& recipe);

// Builds the shared object `output`, with its other files in `scratch`. Throws InputError with the
// user's lines if the kernel does not compile.
Compiled Compile(Recipe recipe, const std::filesystem::path& scratch,
                 const std::filesystem::path& output);

}  // namespace tilebench::loader
