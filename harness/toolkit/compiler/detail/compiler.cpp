#include "tilebench/toolkit/compiler/detail/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/process.h"
#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"
#include "tilebench/toolkit/compiler/detail/diagnostics.h"
#include "tilebench/toolkit/compiler/detail/host_code.h"
#include "tilebench/toolkit/compiler/detail/vendor_headers.h"

namespace tilebench::loader {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr const char* kOverridesFolder = "overrides";

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<fs::path> SearchPath(const Recipe& recipe) {
  std::vector<fs::path> folders = {InstallRoot() / "include"};
  folders.insert(folders.end(), recipe.include_dirs.begin(), recipe.include_dirs.end());
  return folders;
}

// Runs the compiler in the source's folder, on `input`. Our options come last, since no other level
// of optimisation or of line tables would count the same scalar work.
ProcessResult RunCompiler(const Recipe& recipe, const Words& arguments, const std::string& input,
                          const fs::path& scratch) {
  constexpr double kTimeoutSeconds = 600;
  const Compiler compiler = ChooseCompiler();
  Words command = compiler.command;
  command.insert(command.end(), recipe.cxxflags.begin(), recipe.cxxflags.end());
  if (recipe.for_debugger) {
    command.insert(command.end(), {"-O0", "-g"});
    if (compiler.traces) command.emplace_back("-fstandalone-debug");
  } else {
    command.insert(command.end(), {"-O1", compiler.traces ? "-gline-tables-only" : "-g0"});
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  ProcessResult result =
      RunProcess(command, {.input = input,
                           .folder = recipe.folder,
                           .environment = {"LC_ALL=C", "TMPDIR=" + scratch.string()},
                           .timeout_seconds = kTimeoutSeconds});
  if (result.err.empty()) result.err = fmt::format("{} {}", command[0], result.Ending());
  return result;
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
    ProcessResult result = RunCompiler(recipe, arguments, recipe.Text(), scratch);
    if (result.ok()) return std::move(result.out);
    if (!SupplyMissingHeader(result.err, scratch)) {
      throw InputError(ExplainOutput(result.err, recipe));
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
  AddProbes(recipe.source_name, recipe.body, includes);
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

// A header saved during the build must not lend its new fingerprint to the old code. So the
// fingerprints count only if the preprocessor gives the same text before and after them.
std::string PreprocessSteadily(const Recipe& recipe, const fs::path& scratch, BuildInputs& inputs) {
  constexpr int kAttempts = 5;
  std::string text = Preprocess(recipe, scratch);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    inputs = InputsOf(Preprocessed(text), recipe, scratch);
    const std::string before = std::exchange(text, Preprocess(recipe, scratch));
    if (before == text) return text;
  }
  throw InputError(fmt::format("{}: its headers keep changing while it is compiled; try again",
                               Printable(recipe.source_name)));
}

struct Attempt {
  ProcessResult process;
  std::optional<SourceReport> report;  // from the kernel compiler alone
};

Attempt CompileAndLink(const Recipe& recipe, const std::string& text, const fs::path& scratch,
                       const fs::path& output) {
  const fs::path report = scratch / "report.json";
  Words arguments = {"-shared",
                     "-x",
                     "c++-cpp-output",
                     "-",
                     "-x",
                     "none",
                     InstallRoot() / "lib/libtilebench.so",
                     "-Wl,--gc-sections,-z,defs",
                     "-o",
                     output};
  if (ChooseCompiler().traces) {
    arguments.insert(arguments.end(), {"-Xclang", "-plugin-arg-tilebench", "-Xclang", report});
  }
  ProcessResult process = RunCompiler(recipe, arguments, text, scratch);
  return {std::move(process), TakeSourceReport(report)};
}

// Puts what the source says in place of the recipe's guesses. False if they were right.
bool CorrectGuesses(Recipe& recipe, const SourceReport& report) {
  const std::vector<std::string> kernels = report.Kernels();
  const bool is_declared =
      std::ranges::count(report.functions, recipe.entry, &SourceReport::Function::name) > 0;
  if (recipe.guesses_entry && !is_declared && kernels.size() == 1) {
    recipe.guesses_entry = false;
    recipe.entry = kernels[0];
    return true;
  }
  if (recipe.guesses_core && report.cores && report.cores->vectors == 0) {
    recipe.guesses_core = false;
    recipe.core = CoreKind::kCube;
    return true;
  }
  return false;
}

}  // namespace

std::string Fingerprint(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? HashOf(ReadFile(file, kMaxHeaderBytes)) : "";
}

std::string RecipeKey(const Recipe& recipe) {
  const Compiler compiler = ChooseCompiler();
  Words parts = {
      std::string(Version()),
      compiler.identity,
      recipe.device,
      recipe.Text(),
      Variable("CPATH"),
      Variable("CPLUS_INCLUDE_PATH"),
      fmt::format("{} {} {}", recipe.guesses_entry, recipe.guesses_core, recipe.for_debugger)};
  parts.insert(parts.end(), compiler.command.begin(), compiler.command.end());
  parts.insert(parts.end(), recipe.cxxflags.begin(), recipe.cxxflags.end());
  for (const fs::path& folder : SearchPath(recipe)) parts.push_back(folder);
  for (const auto& [name, content] : kStandIns) parts.insert(parts.end(), {name, content});
  parts.emplace_back(kHostOnlyStandIn);
  std::string joined;
  for (const std::string& part : parts) joined += fmt::format("{}:{}", part.size(), part);
  return HashOf(joined);
}

Compiled Compile(Recipe recipe, const fs::path& scratch, const fs::path& output) {
  for (const auto& [name, content] : kStandIns) WriteStandIn(scratch / name, content);
  for (const char* name : kHostOnlyHeaders) {
    WriteStandIn(scratch / kOverridesFolder / name, kHostOnlyStandIn);
  }
  while (true) {
    Compiled compiled{.entry = recipe.entry};
    Preprocessed unit(PreprocessSteadily(recipe, scratch, compiled.inputs));
    DropVendorSyntax(unit);
    // Most sources compile whole. Only the kernel compiler can say afterwards what was in the way.
    if (!ChooseCompiler().traces) DropUnreachable(unit, kEntrySymbol, GuessFunctionNames(unit));
    Attempt attempt = CompileAndLink(recipe, unit.text, scratch, output);
    if (attempt.report && CorrectGuesses(recipe, *attempt.report)) continue;

    const std::optional<SourceReport> whole = attempt.report;
    if (whole && !whole->errors.empty()) {
      std::set<size_t> names;
      for (const SourceReport::Function& function : whole->functions) names.insert(function.offset);
      if (DropUnreachable(unit, kEntrySymbol, names)) {
        attempt = CompileAndLink(recipe, unit.text, scratch, output);
      }
      if (attempt.report) attempt.report->functions = whole->functions;
    }
    if (attempt.report && !attempt.report->errors.empty()) {
      throw InputError(ExplainErrors(*attempt.report, recipe));
    }
    if (!attempt.process.ok()) throw InputError(ExplainOutput(attempt.process.err, recipe));
    if (attempt.report) compiled.cores = attempt.report->cores.value_or(BlockCores());
    return compiled;
  }
}

}  // namespace tilebench::loader
