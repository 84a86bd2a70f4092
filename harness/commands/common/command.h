#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/common/options.h"

namespace tilebench::cli {

enum class Exit {
  kOk = 0,
  kFailed = 1,    // a case failed, or a regression was found
  kBadInput = 2,  // commands report this by throwing InputError
};

constexpr Exit FailIf(bool failed) { return failed ? Exit::kFailed : Exit::kOk; }

struct Help {
  std::string name;
  std::string summary;                // one line, for the list of commands
  std::vector<std::string> examples;  // whole command lines, from "tilebench" on
};

// One `tilebench <name>`. It keeps its options as members: Declare binds them, the command line
// fills them, and Run reads them. Every command also takes --json and --help.
class Command {
 public:
  virtual ~Command() = default;

  [[nodiscard]] virtual Help Describe() const = 0;
  virtual void Declare(Options& options) = 0;
  virtual Exit Run(Console& console) = 0;
  // Called before the program exits with 2, even if the options have not been read.
  virtual void OnRefusal(const std::vector<std::string>& /*words*/,
                         const std::string& /*message*/) {}
};

bool RegisterCommand(std::unique_ptr<Command> command);

// Finds the command that the words after the program's name ask for, and fills in its options.
// Returns null once it has printed the help or the version instead. Throws InputError.
Command* ParseCommandLine(const std::vector<std::string>& words, Console& console);
// Calls OnRefusal of the command that the words ask for, if there is one.
void ReportRefusal(const std::vector<std::string>& words, const std::string& message);

}  // namespace tilebench::cli

// At namespace scope, in the command's own file.
#define TILEBENCH_REGISTER_COMMAND(Class)                   \
  [[maybe_unused]] static const bool k##Class##Registered = \
      ::tilebench::cli::RegisterCommand(std::make_unique<Class>())
