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

// Something to compile, whose headers are known only afterwards.
struct BuildRequest {
  std::string key;               // from Unit::Key
  std::filesystem::path source;  // BuildInputs are relative to its folder
  std::string device;            // for the listing; empty for host code
  std::function<Compiled(const std::filesystem::path& scratch, const std::filesystem::path& output)>
      compile;
};

// The built file, as the headers now stand. Of several processes that miss at once, one compiles
// and the others wait for it. Throws InputError.
Build FindOrBuild(const BuildRequest& request);

// The recipe's shared object.
Build FindOrCompile(const Recipe& recipe);

// The same for a file that depends on nothing but `hash`. `build` writes it to the path given.
std::filesystem::path FindOrBuildFile(
    const std::string& hash, const std::function<void(const std::filesystem::path&)>& build);

}  // namespace tilebench::loader
