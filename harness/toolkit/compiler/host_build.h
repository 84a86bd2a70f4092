#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Builds a user's host code against the stand-ins of toolkit/host, through the compile cache.
namespace tilebench {

struct HostOptions {
  std::vector<std::filesystem::path> include_dirs;  // absolute
  std::vector<std::string> cxxflags = {};
};

struct HostObject {
  std::filesystem::path file;
  std::vector<std::filesystem::path> sources;  // the user's files that it was compiled from
  bool is_new = false;                         // compiled by this call, rather than found
};

// Compiles each source as C++17, unoptimised and with line tables, on all host threads. Throws
// InputError with the user's lines.
std::vector<HostObject> CompileHostSources(const std::vector<std::filesystem::path>& sources,
                                           const HostOptions& options);

// A shared object that also links tilebench's library. Functions may be left undefined: loaded
// lazily, it fails only if it calls one. Throws InputError.
std::filesystem::path LinkHostLibrary(const std::vector<HostObject>& objects);

}  // namespace tilebench
