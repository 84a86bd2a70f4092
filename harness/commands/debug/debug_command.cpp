#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/debug/debuggee.h"
#include "tilebench/toolkit/compiler/user_kernel.h"

namespace tilebench::cli {
namespace {

// gdb runs this same command line again, with this variable naming the file for its outcome.
constexpr const char* kDebuggeeVariable = "TILEBENCH_DEBUGGEE";
// And with this one naming our working folder. gdb's own is the source's, where it looks for files.
constexpr const char* kFolderVariable = "TILEBENCH_DEBUGGEE_FOLDER";
// What gdb_tensors.py is to do, as JSON.
constexpr const char* kGdbPlanVariable = "TILEBENCH_GDB_PLAN";
constexpr int64_t kAnyBlock = -1;

std::vector<std::string> OwnCommandLine() {
  std::istringstream text(ReadFile("/proc/self/cmdline", kMaxJsonBytes));
  std::vector<std::string> words;
  for (std::string word; std::getline(text, word, '\0');) words.push_back(word);
  words.at(0) = std::filesystem::read_symlink("/proc/self/exe");
  return words;
}

// Unlike our other children, gdb shares our terminal, and takes Ctrl-C for itself.
void RunGdb(std::vector<std::string> words, const std::filesystem::path& folder,
            bool keeps_output_clear) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  if (keeps_output_clear) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t gdb = 0;
  const int error = posix_spawnp(&gdb, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError(fmt::format("cannot run gdb: {}; install it", std::strerror(error)));
  }
  std::signal(SIGINT, SIG_IGN);
  while (waitpid(gdb, nullptr, 0) < 0 && errno == EINTR) continue;
}

class DebugCommand final : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {
        "debug",
        "Run your kernel under gdb, stopping at its first finding",
        {"tilebench debug case.json", "tilebench debug case.json --block 3 --break add.cpp:32"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    options.Integer("--block N", block_, 0, kMaxBlockDim - 1,
                    "Stop on this block alone: at each --break, or else at the kernel's entry");
    options.Texts("--break FILE:LINE", breaks_, "Stop at this line too");
  }

  Exit Run(Console& console) override {
    if (const char* folder = std::getenv(kFolderVariable)) std::filesystem::current_path(folder);
    const PreparedCase prepared = Prepare();
    if (const char* outcome = std::getenv(kDebuggeeVariable)) {
      const auto block = block_ == kAnyBlock ? std::nullopt : std::optional<int>(block_);
      RunUnderDebugger(prepared, block, !block && breaks_.empty(), outcome);
      return Exit::kOk;
    }

    const TemporaryFolder scratch;
    const std::filesystem::path outcome = scratch.path() / "finding";
    const auto& kernel = dynamic_cast<const UserKernel&>(*prepared.plan().kernel);
    const Json plan = {
        {"entry", prepared.plan().info.launches[0].type}, {"block", block_}, {"breaks", breaks_}};
    setenv(kDebuggeeVariable, outcome.c_str(), 1);
    setenv(kFolderVariable, std::filesystem::current_path().c_str(), 1);
    setenv(kGdbPlanVariable, FormatJson(plan).c_str(), 1);
    std::vector<std::string> words = {
        "gdb", "--quiet", "-x",    InstallRoot() / "share/tilebench/gdb_tensors.py",
        "-ex", "run",     "--args"};
    std::ranges::move(OwnCommandLine(), std::back_inserter(words));
    RunGdb(std::move(words), kernel.source().parent_path(), console.json());

    if (!exists(outcome)) {
      throw InputError(
          "gdb did not start the kernel; it needs Python support, and permission to trace a "
          "process");
    }
    const std::string finding = ReadFile(outcome, kMaxJsonBytes);
    console.PrintJson({{"format", 1},
                       {"kind", "debug"},
                       {"name", prepared.spec().name()},
                       {"finding", finding.empty() ? Json() : Json(finding)}});
    return FailIf(finding.starts_with(Name(Severity::kError)));
  }

 private:
  [[nodiscard]] PreparedCase Prepare() const {
    std::vector<Case> cases = cases_.LoadWithoutPrograms("debug starts one kernel by itself");
    if (cases.size() != 1) {
      throw InputError(
          fmt::format("debug takes one case, not {}; choose it with --filter", cases.size()));
    }
    PreparedCase prepared(std::move(cases[0]), {}, /*for_debugger=*/true);
    if (dynamic_cast<const UserKernel*>(prepared.plan().kernel.get()) == nullptr) {
      throw InputError(
          "debug is for a case with a `kernel.source`; built-in kernels are optimised");
    }
    const int64_t blocks = prepared.plan().info.launches[0].block_dim;
    if (block_ >= blocks) {
      throw InputError(fmt::format("--block: the kernel has blocks 0 to {}", blocks - 1));
    }
    return prepared;
  }

  CaseOptions cases_;
  int64_t block_ = kAnyBlock;
  std::vector<std::string> breaks_;
};

TILEBENCH_REGISTER_COMMAND(DebugCommand);

}  // namespace
}  // namespace tilebench::cli
