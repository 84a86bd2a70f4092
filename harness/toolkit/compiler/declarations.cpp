#include "tilebench/toolkit/compiler/declarations.h"

#include <fmt/core.h>

#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/detail/cached_build.h"
#include "tilebench/toolkit/compiler/detail/diagnostics.h"
#include "tilebench/toolkit/compiler/detail/host_code.h"
#include "tilebench/toolkit/compiler/detail/preprocessed.h"

namespace tilebench {
namespace loader {
namespace {

namespace fs = std::filesystem;

Compiler ClangFor(const fs::path& source) {
  Compiler compiler = ChooseCompiler();
  if (compiler.identity.find("clang") != std::string::npos) return compiler;
  throw InputError(fmt::format(
      "{}: only clang can list what it declares; install clang++, or name it in TILEBENCH_CXX",
      Printable(source.string())));
}

// clang's dump of the declarations with `filter` in their names, to a depth of one:
//
//   Dumping add:
//   FunctionDecl 0x55d0 <add.cpp:4:1, line:9:1> line:4:6 add 'void (uint8_t *)'
//   `-ParmVarDecl 0x5568 <col:10, col:18> col:18 used x 'uint8_t *'
//
// It dumps a source with errors too. Those are left for the build to report.
void WriteDump(const Unit& unit, const std::string& text, const std::string& filter,
               const fs::path& scratch, const fs::path& output) {
  const ProcessResult result =
      unit.Run({"-fsyntax-only", "-ferror-limit=0", "-Xclang", "-ast-dump", "-Xclang",
                "-ast-dump-filter=" + filter, "-x", "c++-cpp-output", "-"},
               text, scratch);
  if (result.out.empty() && !result.ok()) {
    throw InputError(ExplainOutput(result.err, unit.folder / unit.source_name));
  }
  std::istringstream lines(result.out);
  std::string dump;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("| ") && !line.starts_with(' ')) dump += line + '\n';
  }
  WriteFileAtomically(output, dump);
}

// Those of one kind, each with its children of another.
std::vector<Declaration> ReadDump(const Build& build, std::string_view kind,
                                  std::string_view child) {
  constexpr std::string_view kHeading = "Dumping ";
  std::istringstream lines(ReadFile(build.library, kMaxHeaderBytes));
  std::vector<Declaration> found;
  bool is_wanted = false;
  bool is_public = true;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kHeading)) {
      const std::string name = line.substr(kHeading.size(), line.size() - kHeading.size() - 1);
      std::getline(lines, line);
      is_wanted =
          line.starts_with(kind) && (kind == "FunctionDecl" || line.ends_with(" definition"));
      is_public = line.find(" class ") == std::string::npos;
      if (is_wanted) found.push_back({name, {}});
    } else if (line.find("-AccessSpecDecl") == 1) {
      is_public = line.ends_with(" public");
    } else if (is_wanted && is_public && line.find(child) == 2) {
      line.resize(std::min(line.find(" '"), line.size()));  // up to its type
      const std::string name = line.substr(line.rfind(' ') + 1);
      found.back().parts.push_back(IsIdentifier(name) ? name : "");
    }
  }
  return found;
}

}  // namespace
}  // namespace loader

std::vector<Declaration> HostStructs(const std::filesystem::path& source,
                                     const HostOptions& options, const std::string& filter) {
  const loader::Unit unit = HostUnit(loader::ClangFor(source), source, options.include_dirs);
  const auto dump = [&](const std::filesystem::path& scratch, const std::filesystem::path& output) {
    loader::Compiled compiled;
    const loader::Preprocessed text(unit.Preprocess(scratch, compiled.inputs));
    loader::WriteDump(unit, text.text, filter, scratch, output);
    return compiled;
  };
  const std::string key = unit.Key({"structs", filter, loader::Fingerprint(source)});
  return loader::ReadDump(loader::FindOrBuild({key, source, "", dump}), "CXXRecordDecl",
                          "FieldDecl");
}

std::vector<std::string> KernelParameters(const loader::KernelSpec& spec, const Device& device) {
  loader::ClangFor(spec.source);
  const CoreKind core = spec.kind == LaunchKind::kCube ? CoreKind::kCube : CoreKind::kVector;
  const loader::Recipe recipe =
      MakeRecipe(spec, {.device = device}, {core, {}, {}, spec.knob_defaults});
  const loader::Unit unit = KernelUnit(recipe);
  const auto dump = [&](const std::filesystem::path& scratch, const std::filesystem::path& output) {
    loader::Compiled compiled;
    loader::Preprocessed text(unit.Preprocess(scratch, compiled.inputs));
    DropVendorSyntax(text);
    loader::WriteDump(unit, text.text, spec.entry, scratch, output);
    return compiled;
  };
  const std::string key = unit.Key({"parameters", RecipeKey(recipe)});
  const std::vector<Declaration> functions = loader::ReadDump(
      loader::FindOrBuild({key, spec.source, device.name, dump}), "FunctionDecl", "ParmVarDecl");
  // The last declaration is the likeliest to be the definition.
  for (auto function = functions.rbegin(); function != functions.rend(); ++function) {
    if (function->name.substr(function->name.rfind(':') + 1) == spec.entry) return function->parts;
  }
  throw InputError(fmt::format("{} defines no function {}", Printable(spec.source.string()),
                               Printable(spec.entry)));
}

}  // namespace tilebench
