#include "tilebench/toolkit/compiler/host_build.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/error.h"
#include "tilebench/base/parallel.h"
#include "tilebench/toolkit/compiler/detail/cached_build.h"
#include "tilebench/toolkit/compiler/detail/diagnostics.h"
#include "tilebench/toolkit/compiler/detail/preprocessed.h"
#include "tilebench/toolkit/host/vendor_headers.h"

namespace tilebench {
namespace loader {
namespace {

namespace fs = std::filesystem;

Unit HostUnit(Compiler compiler, const fs::path& source, const HostOptions& options) {
  Unit unit{.compiler = std::move(compiler),
            .folder = source.parent_path(),
            .source_name = source.filename(),
            .text = fmt::format("#include \"{}\"\n", source.filename().string())};
  std::vector<std::string>& command = unit.compiler.command;
  command.insert(command.end(), {"-std=gnu++17", "-O0", "-g1", "-fPIC", "-pipe", "-w",
                                 "-ffp-contract=off", "-fdiagnostics-color=never"});
  command.insert(command.end(), options.cxxflags.begin(), options.cxxflags.end());
  for (const fs::path& folder : options.include_dirs) {
    unit.include_dirs.push_back(folder.lexically_relative(unit.folder));
  }
  return unit;
}

HostObject CompileHostUnit(const Unit& unit) {
  const fs::path source = unit.folder / unit.source_name;
  const auto fail = [&](std::string_view errors) {
    throw InputError(ExplainOutput(errors, source));
  };
  const auto compile = [&](const fs::path& scratch, const fs::path& output) {
    for (const auto& [name, content] : host::StandIns()) {
      WriteStandIn(scratch / kStandInFolder / name, content);
    }
    Compiled compiled;
    const std::string text = unit.Preprocess(scratch, compiled.inputs, fail);
    const ProcessResult result = unit.Run({"-c", "-x", "c++-cpp-output", "-", "-o", output},
                                          Preprocessed(text).text, scratch);
    if (!result.ok()) fail(result.err);
    return compiled;
  };
  std::vector<std::string> more = {Fingerprint(source)};
  for (const auto& [name, content] : host::StandIns()) more.insert(more.end(), {name, content});
  const Build build = FindOrBuild({unit.Key(more), source, "", compile});

  HostObject object{.file = build.library, .is_new = build.is_new};
  for (const auto& [file, fingerprint] : build.compiled.inputs) {
    if (file.starts_with('/') || fingerprint.empty()) continue;
    object.sources.push_back((unit.folder / file).lexically_normal());
  }
  return object;
}

}  // namespace
}  // namespace loader

std::vector<HostObject> CompileHostSources(const std::vector<std::filesystem::path>& sources,
                                           const HostOptions& options) {
  const loader::Compiler compiler = loader::ChooseHostCompiler();
  std::vector<HostObject> objects(sources.size());
  ParallelFor(std::ssize(sources), [&](int64_t index) {
    objects[index] = loader::CompileHostUnit(loader::HostUnit(compiler, sources[index], options));
  });
  return objects;
}

std::filesystem::path LinkHostLibrary(const std::vector<HostObject>& objects) {
  const loader::Unit linker{.compiler = loader::ChooseHostCompiler()};
  // An entry's name is a hash of its content.
  std::vector<std::string> arguments = {"-Wl,-z,lazy"};
  for (const HostObject& object : objects) arguments.push_back(object.file);
  std::ranges::move(LinkArguments(loader::Binary::kSharedObject), std::back_inserter(arguments));
  return loader::FindOrBuildFile(linker.Key(arguments), [&](const std::filesystem::path& output) {
    arguments.insert(arguments.end(), {"-o", output});
    const ProcessResult result = linker.Run(arguments, "", output.parent_path());
    if (!result.ok()) throw InputError(loader::ExplainOutput(result.err, "the host code"));
  });
}

}  // namespace tilebench
