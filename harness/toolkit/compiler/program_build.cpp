#include "tilebench/toolkit/compiler/program_build.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/compiler/detail/program_unit.h"

namespace tilebench {
namespace loader {
namespace {

namespace fs = std::filesystem;

// Those of the linker's lines that name a symbol, each symbol once.
std::string ExplainLinking(const std::string& output, std::string_view what) {
  constexpr size_t kMaxLines = 10;
  std::vector<std::string> lines;
  std::vector<std::string> symbols;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line) && lines.size() < kMaxLines;) {
    const size_t at = std::min(line.find("undefined reference"), line.find("multiple definition"));
    if (at == std::string::npos) continue;
    const std::string symbol = line.substr(at, line.find(';', at) - at);
    if (std::ranges::count(symbols, symbol) > 0) continue;
    symbols.push_back(symbol);
    // "ld: ./main.cpp:12: ", or with a section in place of the line or after it.
    std::string place = line.substr(0, std::min(line.find(":("), line.rfind(':', at)));
    place.erase(0, place.find_last_of(" /") + 1);
    const bool has_line = place.find(':') != std::string::npos;
    lines.push_back(Printable(has_line ? fmt::format("{}: {}", place, symbol) : symbol));
  }
  if (lines.empty()) return fmt::format("{} does not link:\n{}", what, Excerpt(output, 2000));
  return fmt::format("{} does not link; name each of the program's sources, and each once:\n  {}",
                     what, fmt::join(lines, "\n  "));
}

fs::path LinkProgramPart(const std::vector<Build>& objects, Binary binary,
                         const std::vector<std::string>& options) {
  const Unit linker{.compiler = ChooseProgramLinker()};
  const char* what = binary == Binary::kExecutable ? "the program" : "the device code";
  std::vector<std::string> arguments = {"-Wl,--gc-sections"};
  // An entry's name is a hash of its content.
  for (const Build& object : objects) arguments.push_back(object.library);
  std::ranges::move(LinkArguments(binary), std::back_inserter(arguments));
  arguments.insert(arguments.end(), options.begin(), options.end());
  return FindOrBuildFile(linker.Key(arguments), [&](const fs::path& output) {
    arguments.insert(arguments.end(), {"-o", output});
    const ProcessResult result = linker.Run(arguments, "", output.parent_path());
    if (!result.ok()) throw InputError(ExplainLinking(result.err, what));
  });
}

class ProgramBuilder {
 public:
  ProgramBuilder(const ProgramSources& sources, const Device& device, bool for_cpu_interface)
      : sources_(sources), device_(device), built_{.uses_cpu_interface = for_cpu_interface} {}

  BuiltProgram Run() && {
    const std::vector<Build> host = CompileEach(sources_.files, Side::kHost);
    built_.executable = LinkProgramPart(host, Binary::kExecutable, HostLibraries(host));

    // The host's side skips a kernel's body, whose task type may yet rule out the cube.
    std::vector<BlockCores> cores(host.size());
    std::ranges::transform(host, cores.begin(), [](const Build& b) { return b.compiled.cores; });
    const bool is_coupled = device_.table->cores.coupled;
    const auto wanting = [&](int BlockCores::*kind) {
      std::vector<fs::path> files;
      for (size_t index = 0; index < cores.size(); ++index) {
        const bool any = cores[index] != BlockCores();
        if (is_coupled ? any : cores[index].*kind > 0) files.push_back(sources_.files[index]);
      }
      return files;
    };
    const std::vector<fs::path> for_vectors = wanting(&BlockCores::vectors);
    const std::vector<Build> vector = CompileEach(for_vectors, Side::kDevice, CoreKind::kVector);
    built_.vector_library = LinkKernels(vector, CoreKind::kVector);
    for (size_t index = 0; index < vector.size(); ++index) {
      cores[std::ranges::find(sources_.files, for_vectors[index]) - sources_.files.begin()] =
          vector[index].compiled.cores;
    }
    if (!is_coupled) {
      built_.cube_library =
          LinkKernels(CompileEach(wanting(&BlockCores::cubes), Side::kDevice, CoreKind::kCube),
                      CoreKind::kCube);
    }
    for (const auto& [name, value] : sources_.defines) {
      hashed_text_ += fmt::format("{}={}\n", name, value);
    }
    built_.fingerprint =
        HashOf(fmt::format("{}{}", hashed_text_, fmt::join(sources_.cxxflags, " ")));
    return std::move(built_);
  }

 private:
  // On all host threads. Of several faults, the first source's is thrown.
  std::vector<Build> CompileEach(const std::vector<fs::path>& files, Side side,
                                 CoreKind core = CoreKind::kVector) {
    std::vector<Build> builds(files.size());
    std::vector<std::exception_ptr> faults(files.size());
    std::atomic<bool> needs_cpu_interface = false;
    ParallelFor(std::ssize(files), [&](int64_t index) {
      try {
        builds[index] = CompileProgramUnit(
            {sources_, device_, files[index], side, core, built_.uses_cpu_interface});
      } catch (const NeedsCpuInterface&) {
        needs_cpu_interface = true;
      } catch (...) {
        faults[index] = std::current_exception();
      }
    });
    if (needs_cpu_interface) throw NeedsCpuInterface();
    for (size_t index = 0; index < files.size(); ++index) {
      if (faults[index]) std::rethrow_exception(faults[index]);
      built_.is_new |= builds[index].is_new;
      built_.files.insert(files[index]);
      hashed_text_ += Fingerprint(files[index]);
      for (const auto& [file, content] : UsersFiles(builds[index].compiled.inputs)) {
        hashed_text_ += content;
        built_.files.insert((files[index].parent_path() / file).lexically_normal());
      }
    }
    return builds;
  }

  // GoogleTest's main() is taken only if the program has none.
  static std::vector<std::string> HostLibraries(const std::vector<Build>& objects) {
    const auto includes = [&](std::string_view header) {
      return std::ranges::any_of(objects, [&](const Build& object) {
        return std::ranges::any_of(object.compiled.inputs, [&](const auto& input) {
          return input.first.ends_with(header) && !input.second.empty();
        });
      });
    };
    // A system call gets an error, not a signal, from memory that the host may not read.
    std::vector<std::string> options = {"-pthread", "-ldl",
                                        "-Wl,--wrap=write,--wrap=fwrite,--wrap=_ZNSo5writeEPKcl"};
    if (includes("gmock/gmock.h")) options.emplace_back("-lgmock");
    if (includes("gtest/gtest.h")) options.insert(options.end(), {"-lgtest_main", "-lgtest"});
    return options;
  }

  // Device code seldom calls into another source, and is quicker to compile if it does not.
  fs::path LinkKernels(const std::vector<Build>& objects, CoreKind core) {
    if (objects.empty()) return {};
    const auto link = [](const std::vector<Build>& parts) {
      return LinkProgramPart(parts, Binary::kSharedObject, {"-Wl,-z,defs"});
    };
    try {
      return link(objects);
    } catch (const InputError&) {
      if (sources_.files.size() == 1) throw;
      return link(CompileEach(sources_.files, Side::kLinkedDevice, core));
    }
  }

  const ProgramSources& sources_;
  const Device& device_;
  BuiltProgram built_;
  std::string hashed_text_;  // for the fingerprint
};

}  // namespace
}  // namespace loader

BuiltProgram BuildProgram(const ProgramSources& sources, const Device& device) {
  const bool asks_for_cpu_interface =
      sources.defines.contains("ASCENDC_CPU_DEBUG") || sources.defines.contains("__CCE_KT_TEST__");
  try {
    return loader::ProgramBuilder(sources, device, asks_for_cpu_interface).Run();
  } catch (const loader::NeedsCpuInterface&) {
    return loader::ProgramBuilder(sources, device, /*for_cpu_interface=*/true).Run();
  }
}

}  // namespace tilebench
