#include "tilebench/toolkit/compiler/detail/compiler_choice.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <mutex>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/process.h"
#include "tilebench/toolkit/compiler/detail/unit.h"

namespace tilebench::loader {
namespace {

using Words = std::vector<std::string>;

constexpr bool kIsSanitized = sizeof TILEBENCH_SANITIZE > 1;

// What kernel_compiler.cfg says, for another compiler. Kernels are written for the vendor's clang,
// which forgives more than g++ does.
constexpr const char* kPlainOptions[] = {
    "-std=gnu++20",  "-fPIC",   "-fpermissive",         "-ffp-contract=off",
    "-fsigned-char", "-fwrapv", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks"};

constexpr const char* kCommonOptions[] = {"-pipe",
                                          "-w",
                                          "-Wno-narrowing",
                                          "-fstack-clash-protection",
                                          "-fvisibility=hidden",
                                          "-ffunction-sections",
                                          "-fdiagnostics-color=never"};

// The variable may hold a path with spaces, or several words: "ccache g++".
Words CommandIn(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) return {};
  std::error_code ignored;
  if (std::string_view(value).find('/') != std::string_view::npos &&
      std::filesystem::is_regular_file(value, ignored)) {
    return {std::filesystem::absolute(value)};
  }
  std::istringstream words(value);
  return {std::istream_iterator<std::string>(words), {}};
}

Words HostCommand() {
  std::error_code ignored;
  if (Words named = CommandIn("CXX"); !named.empty()) return named;
  return {std::filesystem::exists(TILEBENCH_BUILT_WITH, ignored) ? TILEBENCH_BUILT_WITH : "c++"};
}

Words ChooseCommand(bool has_plugin) {
  std::error_code ignored;
  if (Words named = CommandIn("TILEBENCH_CXX"); !named.empty()) return named;
  if (has_plugin && std::filesystem::exists(TILEBENCH_CLANG, ignored)) return {TILEBENCH_CLANG};
  return HostCommand();
}

std::string VersionOf(Words command) {
  command.emplace_back("--version");
  try {
    return RunProcess(command, {.environment = {"LC_ALL=C"}}).out;
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "{}; your own kernels need clang++ or g++: install one, or name it in TILEBENCH_CXX",
        error.what()));
  }
}

}  // namespace

Compiler ChooseHostCompiler() { return {HostCommand(), VersionOf(HostCommand())}; }

Compiler ChooseCompiler() {
  static const std::filesystem::path config = InstallRoot() / "lib/tilebench/kernel_compiler.cfg";
  static const std::string plugin = Fingerprint(config.parent_path() / "kernel_compiler.so");
  static std::mutex mutex;
  static Words last_command;
  static Compiler last;

  const std::scoped_lock lock(mutex);
  const Words command = ChooseCommand(!plugin.empty());
  if (command == last_command) return last;

  Compiler compiler{command, VersionOf(command)};
  // A plugin loads only into the major version that it was built for.
  compiler.traces = !plugin.empty() && compiler.identity.find("clang version " TILEBENCH_CLANG_MAJOR
                                                              ".") != std::string::npos;
  Words& words = compiler.command;
  if (compiler.traces) {
    compiler.identity += plugin + Fingerprint(config);
    words.insert(words.end(), {"--config=" + config.string(), "-ferror-limit=0"});
  } else {
    words.insert(words.end(), std::begin(kPlainOptions), std::end(kPlainOptions));
  }
  words.insert(words.end(), std::begin(kCommonOptions), std::end(kCommonOptions));
  last_command = command;
  return last = compiler;
}

Compiler ChooseProgramLinker() { return kIsSanitized ? ChooseHostCompiler() : ChooseCompiler(); }

Words LinkArguments(Binary binary) {
  const std::filesystem::path library = InstallRoot() / "lib/libtilebench.so";
  if (binary == Binary::kSharedObject) return {library, "-shared"};
  Words words = {library, "-no-pie", "-Xlinker", "-rpath=" + library.parent_path().string()};
  if (kIsSanitized) words.emplace_back("-fsanitize=" TILEBENCH_SANITIZE);
  return words;
}

}  // namespace tilebench::loader
