#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tilebench/chip/device/device.h"

// Builds a host program through the compile cache. As the vendor's compiler does, it compiles each
// source once for the host, and once more for each kind of core that its kernels run on.
namespace tilebench {

struct ProgramSources {
  std::vector<std::filesystem::path> files;  // absolute, as are the folders
  std::vector<std::filesystem::path> include_dirs = {};
  std::map<std::string, std::string> defines = {};
  std::vector<std::string> cxxflags = {};
};

struct BuiltProgram {
  std::filesystem::path executable;  // its addresses are fixed, and it has line tables
  // The kernels for each kind of core. Empty where none runs there.
  std::filesystem::path vector_library;
  std::filesystem::path cube_library;
  std::set<std::filesystem::path> files;  // the user's sources and headers
  bool uses_cpu_interface = false;
  bool is_new = false;      // whether anything had to be compiled
  std::string fingerprint;  // of the user's files and options; the same on every machine
};

// Throws InputError, with the user's lines.
BuiltProgram BuildProgram(const ProgramSources& sources, const Device& device);

}  // namespace tilebench
