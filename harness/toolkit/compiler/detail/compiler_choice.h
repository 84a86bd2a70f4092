#pragma once

#include <string>
#include <vector>

namespace tilebench::loader {

struct Compiler {
  std::vector<std::string> command;  // with the options that every kernel gets
  std::string identity;              // differs whenever the same command would give other code
  // Whether it is the kernel compiler: clang with our plugin. Any other leaves raw pointers, scalar
  // code and source lines untraced.
  bool traces = false;
};

// $TILEBENCH_CXX; else the kernel compiler; else $CXX, or the one that built tilebench. Throws
// InputError if that cannot be run.
Compiler ChooseCompiler();

// For code that is no kernel, and with no options: $CXX, or the one that built tilebench.
Compiler ChooseHostCompiler();

}  // namespace tilebench::loader
