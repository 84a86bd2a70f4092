#include "tilebench/toolkit/compiler/detail/unit.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/detail/preprocessed.h"

namespace tilebench::loader {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<fs::path> SearchPath(const Unit& unit) {
  std::vector<fs::path> folders = {InstallRoot() / "include"};
  folders.insert(folders.end(), unit.include_dirs.begin(), unit.include_dirs.end());
  return folders;
}

// The preprocessor's output does not show which files __has_include asked about.
void AddProbes(const std::string& file, std::string_view text,
               std::vector<Preprocessed::Include>& includes) {
  constexpr std::string_view kProbe = "__has_include";
  for (size_t at = text.find(kProbe); at != std::string::npos; at = text.find(kProbe, at + 1)) {
    const size_t open = text.find_first_not_of(" \t(", at + kProbe.size());
    if (open == std::string::npos || (text[open] != '"' && text[open] != '<')) continue;
    const size_t close = text.find_first_of("\">\n", open + 1);
    includes.push_back({file, std::string(text.substr(open + 1, close - open - 1))});
  }
}

BuildInputs InputsOf(const Preprocessed& output, const Unit& unit, const fs::path& scratch) {
  BuildInputs inputs;
  std::vector<Preprocessed::Include> includes = output.includes;
  AddProbes(unit.source_name, unit.text, includes);
  for (const std::string& file : output.files) {
    if (file.starts_with(scratch.string()) || !inputs.emplace(file, "").second) continue;
    if (file.starts_with('/')) continue;  // the system's, or ours
    AddProbes(file, ReadFile(unit.folder / file, kMaxHeaderBytes), includes);
  }
  for (const auto& [includer, name] : includes) {
    for (const fs::path& folder : unit.include_dirs) inputs.emplace(folder / name, "");
    if (includer.starts_with('/')) continue;
    inputs.emplace(fs::path(includer).parent_path() / name, "");
    inputs.emplace(name, "");
  }
  for (auto& [file, fingerprint] : inputs) fingerprint = Fingerprint(unit.folder / file);
  return inputs;
}

}  // namespace

std::string Fingerprint(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? HashOf(ReadFile(file, kMaxHeaderBytes)) : "";
}

void WriteStandIn(const fs::path& file, std::string_view content) {
  fs::create_directories(file.parent_path());
  std::ofstream(file) << content;
}

std::string Unit::Key(const Words& more) const {
  Words parts = {std::string(Version()), compiler.identity, text, Variable("CPATH"),
                 Variable("CPLUS_INCLUDE_PATH")};
  parts.insert(parts.end(), compiler.command.begin(), compiler.command.end());
  for (const fs::path& searched : SearchPath(*this)) parts.push_back(searched);
  parts.insert(parts.end(), more.begin(), more.end());
  std::string joined;
  for (const std::string& part : parts) joined += fmt::format("{}:{}", part.size(), part);
  return HashOf(joined);
}

ProcessResult Unit::Run(const Words& arguments, const std::string& input,
                        const fs::path& scratch) const {
  constexpr double kTimeoutSeconds = 600;
  Words command = compiler.command;
  command.insert(command.end(), arguments.begin(), arguments.end());
  ProcessResult result =
      RunProcess(command, {.input = input,
                           .folder = folder,
                           .environment = {"LC_ALL=C", "TMPDIR=" + scratch.string()},
                           .timeout_seconds = kTimeoutSeconds});
  if (result.err.empty()) result.err = fmt::format("{} {}", command[0], result.Ending());
  return result;
}

std::string Unit::Preprocess(const fs::path& scratch, BuildInputs& inputs,
                             const std::function<void(std::string_view)>& mend) const {
  Words arguments = {"-E", "-dI", "-iquote", ".", "-I" + (scratch / kOverridesFolder).string()};
  for (const fs::path& searched : SearchPath(*this)) {
    arguments.push_back("-I" + (fs::path(".") / searched).string());
  }
  arguments.insert(arguments.end(), {"-I" + (scratch / kStandInFolder).string(), "-x", "c++", "-"});
  const auto preprocess = [&] {
    while (true) {
      ProcessResult result = Run(arguments, text, scratch);
      if (result.ok()) return std::move(result.out);
      mend(result.err);
    }
  };

  // A header saved during the build must not lend its new fingerprint to the old code. So the
  // fingerprints count only if the preprocessor gives the same text before and after them.
  constexpr int kAttempts = 5;
  std::string output = preprocess();
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    inputs = InputsOf(Preprocessed(output), *this, scratch);
    const std::string before = std::exchange(output, preprocess());
    if (before == output) return output;
  }
  throw InputError(fmt::format("{}: its headers keep changing while it is compiled; try again",
                               Printable(source_name)));
}

}  // namespace tilebench::loader
