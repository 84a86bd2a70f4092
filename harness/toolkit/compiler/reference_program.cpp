#include "tilebench/toolkit/compiler/reference_program.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/process.h"
#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/detail/cached_build.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"
#include "tilebench/toolkit/compiler/source_places.h"

namespace tilebench {
namespace {

// The lines that name an error or lead to one from the user's file.
std::string FirstErrors(const std::string& output, const std::filesystem::path& source) {
  constexpr int kShownLines = 8;
  constexpr size_t kShownBytes = 300;
  std::istringstream lines(output);
  std::string shown;
  int count = 0;
  for (std::string line; count < kShownLines && std::getline(lines, line);) {
    const bool is_users = line.starts_with(source.string() + ':');
    if (!is_users && line.find("error") == std::string::npos) continue;
    if (is_users) line.erase(0, source.parent_path().string().size() + 1);
    shown += "\n  " + Excerpt(line, kShownBytes);
    ++count;
  }
  return shown;
}

}  // namespace

std::filesystem::path BuildReferenceProgram(const std::filesystem::path& source,
                                            const std::string& function) {
  constexpr double kTimeoutSeconds = 600;
  const loader::Compiler compiler = loader::ChooseHostCompiler();
  const auto compile = [&](std::vector<std::string> words, const std::string& input) {
    // Line tables and fixed addresses let a fault be traced to its line.
    words.insert(words.begin(),
                 {"-std=gnu++20", "-O2", kReadableDwarf, "-g1", "-fno-optimize-sibling-calls",
                  "-fno-pie", "-ffp-contract=off", "-w"});
    words.insert(words.begin(), compiler.command.begin(), compiler.command.end());
    ProcessResult result = RunProcess(
        words, {.input = input, .environment = {"LC_ALL=C"}, .timeout_seconds = kTimeoutSeconds});
    if (result.ok()) return std::move(result.out);
    throw InputError(fmt::format(
        "it does not compile as `template <typename T> Array<T> {}(Array<T> x, ...)`; {} {}:{}",
        function, words[0], result.Ending(), FirstErrors(result.err, source)));
  };

  const std::string text = compile(
      {"-E", "-fno-working-directory", "-I", InstallRoot() / "include", "-isystem", TILEBENCH_EIGEN,
       "-include", "tilebench_reference.h", "-include", source, "-x", "c++", "-"},
      fmt::format("int main() {{ tilebench::detail::Serve(&{0}<double>, &{0}<float>); }}\n",
                  function));
  std::vector<std::string> link = LinkArguments(loader::Binary::kExecutable);
  const std::string key =
      HashOf(fmt::format("{}{}{}", compiler.identity, fmt::join(link, " "), text));
  return loader::FindOrBuildFile(key, [&](const std::filesystem::path& output) {
    link.insert(link.begin(), {"-x", "c++-cpp-output", "-", "-x", "none", "-o", output});
    compile(link, text);
  });
}

int64_t SourceLineOf(const std::filesystem::path& program, const std::vector<int64_t>& addresses,
                     const std::filesystem::path& source) {
  const std::string prefix = source.string() + ':';
  for (const std::string& place : SourcePlacesOf(program, addresses)) {
    if (place.starts_with(prefix)) return std::strtol(&place[prefix.size()], nullptr, 10);
  }
  return 0;
}

}  // namespace tilebench
