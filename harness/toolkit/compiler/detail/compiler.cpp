#include "tilebench/toolkit/compiler/detail/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <mutex>
#include <sstream>
#include <utility>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/process.h"
#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/detail/diagnostics.h"
#include "tilebench/toolkit/compiler/detail/host_code.h"
#include "tilebench/toolkit/compiler/detail/vendor_headers.h"

namespace tilebench::loader {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Kernels are written for the vendor's clang, which forgives more than g++ does, and for a chip,
// where integers wrap and pointers alias freely. Their time goes in our instructions, hence -O1.
constexpr const char* kOptions[] = {"-std=gnu++20",
                                    "-O1",
                                    "-fPIC",
                                    "-pipe",
                                    "-w",
                                    "-fpermissive",
                                    "-Wno-narrowing",
                                    "-ffp-contract=off",
                                    "-fsigned-char",
                                    "-fwrapv",
                                    "-fno-strict-aliasing",
                                    "-fno-delete-null-pointer-checks",
                                    "-fstack-clash-protection",
                                    "-fvisibility=hidden",
                                    "-ffunction-sections",
                                    "-fdiagnostics-color=never"};

constexpr const char* kOverridesFolder = "overrides";

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

struct Compiler {
  Words command;
  std::string version;
};

// The user's choice, which may be several words ("ccache g++"); else the one that built us.
Words CompilerCommand() {
  std::error_code ignored;
  for (const char* name : {"TILEBENCH_CXX", "CXX"}) {
    const std::string value = Variable(name);
    if (value.find('/') != std::string::npos && fs::is_regular_file(value, ignored)) {
      return {fs::absolute(value)};
    }
    std::istringstream stream(value);
    Words words(std::istream_iterator<std::string>(stream), {});
    if (!words.empty()) return words;
  }
  return {fs::exists(TILEBENCH_BUILT_WITH, ignored) ? TILEBENCH_BUILT_WITH : "c++"};
}

Compiler FindCompiler() {
  static std::mutex mutex;
  static Compiler last;
  const std::scoped_lock lock(mutex);
  const Words command = CompilerCommand();
  if (command == last.command) return last;
  Words ask = command;
  ask.emplace_back("--version");
  try {
    last = {command, RunProcess(ask, {.environment = {"LC_ALL=C"}}).out};
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "{}; your own kernels need g++ or clang++: install one, or name it in TILEBENCH_CXX",
        error.what()));
  }
  return last;
}

std::vector<fs::path> SearchPath(const Recipe& recipe) {
  std::vector<fs::path> folders = {InstallRoot() / "include"};
  folders.insert(folders.end(), recipe.include_dirs.begin(), recipe.include_dirs.end());
  return folders;
}

// Runs the compiler in the source's folder, on `input`.
ProcessResult RunCompiler(const Recipe& recipe, const Words& arguments, const std::string& input,
                          const fs::path& scratch) {
  constexpr double kTimeoutSeconds = 600;
  Words command = FindCompiler().command;
  command.insert(command.end(), std::begin(kOptions), std::end(kOptions));
  command.insert(command.end(), arguments.begin(), arguments.end());
  ProcessResult result =
      RunProcess(command, {.input = input,
                           .folder = recipe.folder,
                           .environment = {"LC_ALL=C", "TMPDIR=" + scratch.string()},
                           .timeout_seconds = kTimeoutSeconds});
  if (result.err.empty()) result.err = fmt::format("{} {}", command[0], result.Ending());
  return result;
}

std::string OutputOf(ProcessResult result, const Recipe& recipe) {
  if (!result.ok()) throw InputError(ExplainFailure(result.err, recipe));
  return std::move(result.out);
}

void WriteStandIn(const fs::path& file, std::string_view content) {
  fs::create_directories(file.parent_path());
  std::ofstream(file) << content;
}

// False unless the compiler missed a header of one of the toolkit's families.
bool SupplyMissingHeader(std::string_view errors, const fs::path& scratch) {
  constexpr std::string_view kFatal = "fatal error: ";
  const size_t at = errors.find(kFatal);
  if (at == std::string_view::npos) return false;
  std::string_view name = errors.substr(at + kFatal.size());
  if (name.starts_with('\'')) name.remove_prefix(1);  // clang quotes it
  name = name.substr(0, name.find_first_of("':\n"));
  const auto includes = [&](std::string_view family) { return name.starts_with(family); };
  if (std::ranges::none_of(kStandInFamilies, includes) || !name.ends_with(".h") ||
      name.find("..") != std::string_view::npos || fs::exists(scratch / name)) {
    return false;
  }
  WriteStandIn(scratch / name, "");
  return fs::exists(scratch / name);
}

std::string Preprocess(const Recipe& recipe, const fs::path& scratch) {
  Words arguments = {"-E", "-dI", "-iquote", ".", "-I" + (scratch / kOverridesFolder).string()};
  for (const fs::path& folder : SearchPath(recipe)) {
    arguments.push_back("-I" + (fs::path(".") / folder).string());
  }
  arguments.insert(arguments.end(), {"-I" + scratch.string(), "-x", "c++", "-"});
  while (true) {
    ProcessResult result = RunCompiler(recipe, arguments, recipe.text, scratch);
    if (result.ok() || !SupplyMissingHeader(result.err, scratch)) {
      return OutputOf(std::move(result), recipe);
    }
  }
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

BuildInputs InputsOf(const Preprocessed& unit, const Recipe& recipe, const fs::path& scratch) {
  BuildInputs inputs;
  std::vector<Preprocessed::Include> includes = unit.includes;
  AddProbes(recipe.source_name, recipe.text, includes);
  for (const std::string& file : unit.files) {
    if (file.starts_with(scratch.string()) || !inputs.emplace(file, "").second) continue;
    if (file.starts_with('/')) continue;  // the system's, or ours
    AddProbes(file, ReadFile(recipe.folder / file, kMaxHeaderBytes), includes);
  }
  for (const auto& [includer, name] : includes) {
    for (const fs::path& folder : recipe.include_dirs) inputs.emplace(folder / name, "");
    if (includer.starts_with('/')) continue;
    inputs.emplace(fs::path(includer).parent_path() / name, "");
    inputs.emplace(name, "");
  }
  for (auto& [file, fingerprint] : inputs) fingerprint = Fingerprint(recipe.folder / file);
  return inputs;
}

}  // namespace

std::string Fingerprint(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? HashOf(ReadFile(file, kMaxHeaderBytes)) : "";
}

std::string RecipeKey(const Recipe& recipe) {
  const Compiler compiler = FindCompiler();
  Words parts = {std::string(Version()), compiler.version,
                 recipe.device,          recipe.text,
                 Variable("CPATH"),      Variable("CPLUS_INCLUDE_PATH")};
  parts.insert(parts.end(), compiler.command.begin(), compiler.command.end());
  parts.insert(parts.end(), std::begin(kOptions), std::end(kOptions));
  for (const fs::path& folder : SearchPath(recipe)) parts.push_back(folder);
  for (const auto& [name, content] : kStandIns) parts.insert(parts.end(), {name, content});
  parts.emplace_back(kHostOnlyStandIn);
  std::string joined;
  for (const std::string& part : parts) joined += fmt::format("{}:{}", part.size(), part);
  return HashOf(joined);
}

BuildInputs Compile(const Recipe& recipe, const fs::path& scratch, const fs::path& output) {
  for (const auto& [name, content] : kStandIns) WriteStandIn(scratch / name, content);
  for (const char* name : kHostOnlyHeaders) {
    WriteStandIn(scratch / kOverridesFolder / name, kHostOnlyStandIn);
  }
  // A header saved during the build must not lend its new fingerprint to the old code. So the
  // fingerprints count only if the preprocessor gives the same text before and after them.
  constexpr int kAttempts = 5;
  std::string text = Preprocess(recipe, scratch);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Preprocessed unit(text);
    BuildInputs inputs = InputsOf(unit, recipe, scratch);
    if (const std::string before = std::exchange(text, Preprocess(recipe, scratch));
        before != text) {
      continue;
    }
    DropHostCode(unit, kEntrySymbol);
    OutputOf(RunCompiler(
                 recipe,
                 {"-shared", "-x", "c++-cpp-output", "-", "-x", "none",
                  InstallRoot() / "lib/libtilebench.so", "-Wl,--gc-sections,-z,defs", "-o", output},
                 unit.text, scratch),
             recipe);
    return inputs;
  }
  throw InputError(fmt::format("{}: its headers keep changing while it is compiled; try again",
                               Printable(recipe.source_name)));
}

}  // namespace tilebench::loader
