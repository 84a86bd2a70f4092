#pragma once

#include <cstdint>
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

// For a host program's objects: ChooseCompiler, unless tilebench is built with sanitizers, whose
// runtime must be that of the host compiler.
Compiler ChooseProgramLinker();

enum class Binary : uint8_t { kSharedObject, kExecutable };

// The arguments that follow a binary's objects, to link it with tilebench's library. An executable
// gets fixed addresses, so that a fault can be traced to its line, and any sanitizer's runtime. A
// shared object finds the library and that runtime in the process that loads it.
std::vector<std::string> LinkArguments(Binary binary);

}  // namespace tilebench::loader
