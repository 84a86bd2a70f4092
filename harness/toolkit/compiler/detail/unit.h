#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/process.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"

// What device and host builds share: running a compiler on a text, and learning what it read.
namespace tilebench::loader {

constexpr int64_t kMaxHeaderBytes = int64_t{256} << 20;

// Paths, from the unit's folder, with the fingerprint of what was there. They are the headers that
// a build read, and the places where a new file would have been found in their stead.
using BuildInputs = std::map<std::string, std::string>;

// Those that are the user's, and exist.
BuildInputs UsersFiles(BuildInputs inputs);

// A hash of the file's content, or "" if there is no such file.
std::string Fingerprint(const std::filesystem::path& file);

std::vector<std::filesystem::path> RelativeTo(const std::filesystem::path& folder,
                                              std::vector<std::filesystem::path> paths);

// Texts, by the names under which a source includes them.
using Headers = std::map<std::string, std::string>;

// A translation unit. Paths are relative to `folder`, so a project that moves keeps its cache
// entries.
struct Unit {
  Compiler compiler;             // with every option
  std::filesystem::path folder;  // where the compiler runs
  std::string source_name;
  std::vector<std::filesystem::path> include_dirs;
  std::string text;
  Headers overrides = {};  // found before any other header
  Headers stand_ins = {};  // found after all others
  // The text of a stand-in for a header that was not found, if it may have one.
  std::function<std::optional<std::string>(const std::string& name)> make_stand_in = {};

  // Differs whenever anything but the BuildInputs could change what is built: the unit, the
  // compiler, tilebench itself, or any of `more`.
  [[nodiscard]] std::string Key(const std::vector<std::string>& more) const;

  [[nodiscard]] ProcessResult Run(const std::vector<std::string>& arguments,
                                  const std::string& input,
                                  const std::filesystem::path& scratch) const;

  // The preprocessor's output, and in `inputs` the files that gave exactly that. It writes the
  // unit's own headers to `scratch`. Throws InputError.
  std::string Preprocess(const std::filesystem::path& scratch, BuildInputs& inputs) const;
};

// A source of host code, with the stand-ins of toolkit/host. `include_dirs` are absolute.
Unit HostUnit(Compiler compiler, const std::filesystem::path& source,
              const std::vector<std::filesystem::path>& include_dirs);

}  // namespace tilebench::loader
