#include "tilebench/commands/common/command.h"

#include <algorithm>

namespace tilebench::cli {
namespace {

std::vector<std::unique_ptr<Command>>& Commands() {
  static std::vector<std::unique_ptr<Command>> commands;
  return commands;
}

}  // namespace

bool RegisterCommand(std::unique_ptr<Command> command) {
  const auto name = [](const std::unique_ptr<Command>& each) { return each->Describe().name; };
  const auto place = std::ranges::upper_bound(Commands(), name(command), {}, name);
  Commands().insert(place, std::move(command));
  return true;
}

const std::vector<std::unique_ptr<Command>>& AllCommands() { return Commands(); }

}  // namespace tilebench::cli
