#include "tilebench/toolkit/compiler/detail/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/base/process.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"
#include "tilebench/toolkit/compiler/detail/diagnostics.h"
#include "tilebench/toolkit/compiler/detail/host_code.h"
#include "tilebench/toolkit/compiler/detail/template_arguments.h"
#include "tilebench/toolkit/compiler/detail/vendor_headers.h"

namespace tilebench::loader {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// For a header that `find_header` can find, or of one of the toolkit's families.
std::optional<std::string> KernelStandIn(const HeaderFinder& find_header, const fs::path& folder,
                                         const std::string& name) {
  if (const fs::path found = find_header ? find_header(name) : ""; !found.empty()) {
    return fmt::format("#include \"./{}\"\n", found.lexically_relative(folder).string());
  }
  if (IsOfStandInFamily(name)) return "";
  return std::nullopt;
}

struct Attempt {
  ProcessResult process;
  std::optional<SourceReport> report;  // from the kernel compiler alone
};

Attempt CompileAndLink(const Recipe& recipe, const std::string& text, const fs::path& scratch,
                       const fs::path& output) {
  const fs::path report = scratch / "report.json";
  Words arguments = LinkArguments(Binary::kSharedObject);
  arguments.insert(arguments.begin(), {"-x", "c++-cpp-output", "-", "-x", "none", "-o", output});
  arguments.emplace_back("-Wl,--gc-sections,-z,defs");
  if (ChooseCompiler().traces) {
    AddPluginArguments(report, recipe.for_chip ? Side::kChipKernel : Side::kKernel, arguments);
  }
  ProcessResult process = KernelUnit(recipe).Run(arguments, text, scratch);
  return {std::move(process), TakeSourceReport(report)};
}

// The vendor's build looks at which instructions a kernel has.
BlockCores ImpliedCores(const SourceReport& report) {
  const bool is_cube_only =
      std::ranges::count(report.functions, kCubeOnlySymbol, &SourceReport::Function::name) > 0;
  if (!report.uses.cube) return {0, 1};
  return {1, report.uses.vector || (report.uses.matmul_service && !is_cube_only) ? 2 : 0};
}

// Puts what the source says in place of the recipe's guesses. False if they were right.
bool CorrectGuesses(Recipe& recipe, const SourceReport& report, BlockCores cores) {
  const std::vector<std::string> kernels = report.Kernels();
  const bool is_declared =
      std::ranges::count(report.functions, recipe.entry.substr(0, recipe.entry.find('<')),
                         &SourceReport::Function::name) > 0;
  if (recipe.guesses_entry && !is_declared && kernels.size() == 1) {
    recipe.guesses_entry = false;
    recipe.entry.replace(0, recipe.entry.find('<'), kernels[0]);
    return true;
  }
  if (recipe.guesses_core && cores == BlockCores{1, 0}) {
    recipe.guesses_core = false;
    recipe.core = CoreKind::kCube;
    return true;
  }
  return false;
}

}  // namespace

// Our options come last, since no other level of optimisation or of line tables would count the
// same scalar work.
Unit KernelUnit(const Recipe& recipe) {
  Unit unit{.compiler = ChooseCompiler(),
            .folder = recipe.folder,
            .source_name = recipe.source_name,
            .include_dirs = recipe.include_dirs,
            .text = recipe.Text(),
            .stand_ins = {std::begin(kStandIns), std::end(kStandIns)},
            .make_stand_in = std::bind_front(KernelStandIn, recipe.find_header, recipe.folder)};
  for (const char* name : kHostOnlyHeaders) unit.overrides[name] = kHostOnlyStandIn;
  Words& command = unit.compiler.command;
  command.insert(command.end(), recipe.cxxflags.begin(), recipe.cxxflags.end());
  if (recipe.for_debugger) {
    command.insert(command.end(), {"-O0", "-g"});
    if (unit.compiler.traces) command.emplace_back("-fstandalone-debug");
  } else {
    command.insert(command.end(), {"-O1", unit.compiler.traces ? "-gline-tables-only" : "-g0"});
  }
  return unit;
}

std::string RecipeKey(const Recipe& recipe) {
  const std::string guesses = fmt::format("{} {} {}", recipe.guesses_entry, recipe.guesses_core,
                                          recipe.wrapped_key.has_value());
  return KernelUnit(recipe).Key({recipe.device, guesses});
}

Compiled Compile(Recipe recipe, const fs::path& scratch, const fs::path& output) {
  const std::filesystem::path source = recipe.folder / recipe.source_name;
  while (true) {
    Compiled compiled{.entry = recipe.entry};
    Preprocessed unit(KernelUnit(recipe).Preprocess(scratch, compiled.inputs));
    const std::optional<TemplateChoice> instance =
        recipe.wrapped_key ? ChooseTemplate(unit, *recipe.wrapped_key) : std::nullopt;
    if (instance && !recipe.entry.ends_with('>')) {
      recipe.entry += instance->arguments;
      continue;
    }
    DropVendorSyntax(unit);
    // Most sources compile whole. Only the kernel compiler can say afterwards what was in the way.
    if (!ChooseCompiler().traces) DropUnreachable(unit, kEntrySymbol, GuessFunctionNames(unit));
    Attempt attempt = CompileAndLink(recipe, unit.text, scratch, output);
    std::optional<BlockCores> cores = instance ? instance->cores : std::nullopt;
    if (attempt.report && !cores) cores = attempt.report->cores;
    if (attempt.report && !cores && recipe.wrapped_key) cores = ImpliedCores(*attempt.report);
    compiled.cores = cores.value_or(BlockCores());
    if (attempt.report && CorrectGuesses(recipe, *attempt.report, compiled.cores)) continue;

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
    if (!attempt.process.ok()) throw InputError(ExplainOutput(attempt.process.err, source));
    return compiled;
  }
}

}  // namespace tilebench::loader
