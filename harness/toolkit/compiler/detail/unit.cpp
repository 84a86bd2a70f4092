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
#include "tilebench/toolkit/compiler/detail/diagnostics.h"
#include "tilebench/toolkit/compiler/detail/preprocessed.h"
#include "tilebench/toolkit/host/vendor_headers.h"

namespace tilebench::loader {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// In a build's scratch. The second lies deep enough for names that start with "../".
constexpr const char* kOverridesFolder = "overrides";
constexpr const char* kStandInFolder = "stand/ins/lie/here";

void WriteHeader(const fs::path& file, std::string_view content) {
  fs::create_directories(file.parent_path());
  std::ofstream(file) << content;
}

// False if the unit has none for that name, if it has been tried, or if it would leave `scratch`.
bool AddStandIn(const Unit& unit, const std::string& name, const fs::path& scratch) {
  const fs::path file = (fs::path(kStandInFolder) / name).lexically_normal();
  if (!unit.make_stand_in || file.is_absolute() || *file.begin() == ".." ||
      fs::exists(scratch / file)) {
    return false;
  }
  const std::optional<std::string> text = unit.make_stand_in(name);
  if (text) WriteHeader(scratch / file, *text);
  return text.has_value();
}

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

BuildInputs UsersFiles(BuildInputs inputs) {
  std::erase_if(inputs, [](const auto& input) {
    return input.first.starts_with('/') || input.second.empty();
  });
  return inputs;
}

std::string Fingerprint(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? HashOf(ReadFile(file, kMaxHeaderBytes)) : "";
}

std::vector<fs::path> RelativeTo(const fs::path& folder, std::vector<fs::path> paths) {
  for (fs::path& path : paths) path = path.lexically_relative(folder);
  return paths;
}

std::string Unit::Key(const Words& more) const {
  Words parts = {std::string(Version()), compiler.identity, text, Variable("CPATH"),
                 Variable("CPLUS_INCLUDE_PATH")};
  parts.insert(parts.end(), compiler.command.begin(), compiler.command.end());
  for (const fs::path& searched : SearchPath(*this)) parts.push_back(searched);
  for (const Headers* headers : {&overrides, &stand_ins}) {
    for (const auto& [name, content] : *headers) parts.insert(parts.end(), {name, content});
  }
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

std::string Unit::Preprocess(const fs::path& scratch, BuildInputs& inputs) const {
  for (const auto& [name, content] : overrides) {
    WriteHeader(scratch / kOverridesFolder / name, content);
  }
  for (const auto& [name, content] : stand_ins) {
    WriteHeader(scratch / kStandInFolder / name, content);
  }
  Words arguments = {"-E", "-dI", "-iquote", ".", "-I" + (scratch / kOverridesFolder).string()};
  for (const fs::path& searched : SearchPath(*this)) {
    arguments.push_back("-I" + (fs::path(".") / searched).string());
  }
  arguments.insert(arguments.end(), {"-I" + (scratch / kStandInFolder).string(), "-x", "c++", "-"});
  const auto preprocess = [&] {
    while (true) {
      ProcessResult result = Run(arguments, text, scratch);
      if (result.ok()) return std::move(result.out);
      if (!AddStandIn(*this, MissingHeader(result.err), scratch)) {
        throw InputError(ExplainOutput(result.err, folder / source_name));
      }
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

Unit HostUnit(Compiler compiler, const fs::path& source,
              const std::vector<fs::path>& include_dirs) {
  return {.compiler = std::move(compiler),
          .folder = source.parent_path(),
          .source_name = source.filename(),
          .include_dirs = RelativeTo(source.parent_path(), include_dirs),
          .text = fmt::format("#include \"{}\"\n", source.filename().string()),
          .stand_ins = host::StandIns()};
}

}  // namespace tilebench::loader
