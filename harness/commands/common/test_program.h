#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tilebench/base/files.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/json.h"
#include "tilebench/base/process.h"

namespace tilebench {

inline std::filesystem::path ExamplePath(const std::string& name) {
  // In a build tree, the profiles are a link into the sources.
  return std::filesystem::canonical(ProfilesFolder()).parent_path() / "docs/examples" / name;
}

// For tests: the built program, run as a user would run it, in a working directory of its own.
class TestProgram {
 public:
  [[nodiscard]] std::filesystem::path Path(const std::string& name) const {
    return folder_.path() / name;
  }
  void Write(const std::string& name, std::string_view content) const {
    WriteFileAtomically(Path(name), content);
  }
  [[nodiscard]] std::string Read(const std::string& name) const {
    return ReadFile(Path(name), kMaxJsonBytes);
  }

  ProcessResult Run(std::vector<std::string> arguments, std::string input = "",
                    std::vector<std::string> environment = {}) const {
    environment.push_back("TILEBENCH_CACHE=" + Path(".cache").string());
    arguments.insert(arguments.begin(), ProgramPath());
    return RunProcess(arguments, {.input = std::move(input),
                                  .folder = folder_.path(),
                                  .environment = std::move(environment),
                                  .timeout_seconds = 300});
  }
  // What the command prints with --json.
  [[nodiscard]] Json RunJson(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    return ParseJson(Run(std::move(arguments)).out, "standard output");
  }

 private:
  static std::string ProgramPath() { return InstallRoot() / "tilebench"; }

  TemporaryFolder folder_;
};

}  // namespace tilebench
