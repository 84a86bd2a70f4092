#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <new>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/host_memory.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/runner/interruption.h"
#include "tilebench/runner/plugins.h"
#include "tilebench/runner/worker.h"

namespace tilebench::cli {
namespace {

Exit Refuse(const std::string& message, Console& console) {
  console.Warn(message);
  console.PrintJson({{"format", 1}, {"kind", "error"}, {"error", message}});
  return Exit::kBadInput;
}

Exit RunCommandLine(const std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  static Console console(std::find(words.begin(), dashes, "--json") != dashes);
  ExitWhenMemoryRunsOut([] { Refuse(kOutOfMemory, console); });
  const auto refuse = [&](const std::string& message) {
    ReportRefusal(words, message);
    return Refuse(message, console);
  };
  try {
    LoadPlugins();
    ServeIfWorker();
    Command* command = ParseCommandLine(words, console);
    const Exit status = command == nullptr ? Exit::kOk : command->Run(console);
    if (std::ferror(stdout) != 0) throw InputError("cannot write to standard output");
    return status;
  } catch (const std::bad_alloc&) {
    return refuse(kOutOfMemory);
  } catch (const std::filesystem::filesystem_error& error) {
    return refuse(error.path1().string() + ": " + error.code().message());
  } catch (const std::logic_error& error) {
    return refuse(std::string("a bug in tilebench: ") + error.what());
  } catch (const std::exception& error) {
    return refuse(error.what());
  }
}

}  // namespace
}  // namespace tilebench::cli

// NOLINTNEXTLINE(bugprone-exception-escape): it sees an unreachable throw in the JSON library
int main(int count, char** arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file past the size limit is then an ordinary failed write
  try {
    return static_cast<int>(tilebench::cli::RunCommandLine({arguments + 1, arguments + count}));
  } catch (const tilebench::Interruption& interruption) {
    return std::raise(interruption.signal);  // so that the shell sees why we ended
  }
}
