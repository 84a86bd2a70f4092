#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "tilebench/toolkit/compiler/detail/compiler.h"

namespace tilebench::loader {

struct Build {
  std::filesystem::path library;
  Compiled compiled;
  bool is_new = false;  // compiled by this call, rather than found
};

// The recipe's shared object, as the headers now stand. Of several processes that miss at once, one
// compiles and the others wait for it. Throws InputError.
Build FindOrCompile(const Recipe& recipe);

// The same for a file that depends on nothing but `hash`. `build` writes it to the path given.
std::filesystem::path FindOrBuildFile(
    const std::string& hash, const std::function<void(const std::filesystem::path&)>& build);

}  // namespace tilebench::loader
