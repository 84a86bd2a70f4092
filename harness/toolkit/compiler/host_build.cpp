#include "tilebench/toolkit/compiler/host_build.h"

#include <algorithm>

#include "tilebench/base/error.h"
#include "tilebench/base/parallel.h"
#include "tilebench/toolkit/compiler/detail/cached_build.h"
#include "tilebench/toolkit/compiler/detail/diagnostics.h"
#include "tilebench/toolkit/compiler/detail/preprocessed.h"
#include "tilebench/toolkit/compiler/source_places.h"

namespace tilebench {
namespace loader {
namespace {

namespace fs = std::filesystem;

HostObject CompileHostSource(Compiler compiler, const fs::path& source,
                             const HostOptions& options) {
  std::vector<std::string>& command = compiler.command;
  command.insert(command.end(), {"-std=gnu++17", "-O0", kReadableDwarf, "-g1", "-fPIC", "-pipe",
                                 "-w", "-ffp-contract=off", "-fdiagnostics-color=never"});
  command.insert(command.end(), options.cxxflags.begin(), options.cxxflags.end());
  const Unit unit = HostUnit(std::move(compiler), source, options.include_dirs);
  const auto compile = [&](const fs::path& scratch, const fs::path& output) {
    Compiled compiled;
    const Preprocessed text(unit.Preprocess(scratch, compiled.inputs));
    const ProcessResult result =
        unit.Run({"-c", "-x", "c++-cpp-output", "-", "-o", output}, text.text, scratch);
    if (!result.ok()) throw InputError(ExplainOutput(result.err, source));
    return compiled;
  };
  const Build build = FindOrBuild({unit.Key({Fingerprint(source)}), source, "", compile});

  HostObject object{.file = build.library, .is_new = build.is_new};
  for (const auto& [file, fingerprint] : UsersFiles(build.compiled.inputs)) {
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
    objects[index] = loader::CompileHostSource(compiler, sources[index], options);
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
