#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tilebench {

struct CmakeCommand {
  std::string name;  // in lower case
  std::vector<std::string> words;

  [[nodiscard]] bool Has(const std::string& word) const;
  // The words after `keyword`, up to the next keyword: a word in capitals, longer than FALSE.
  [[nodiscard]] std::vector<std::string> After(const std::string& keyword) const;
};

// The commands of the folder's CMakeLists.txt, if it has one, for the settings that they hold.
// Nothing is run and no condition is tested; only the file's own `set` variables are expanded.
std::vector<CmakeCommand> ReadCmakeScript(const std::filesystem::path& folder);

// Whether a setting's value is anything but off, false or 0.
bool IsOn(const std::string& value);

// What --cce-auto-sync says, if the word holds that option, alone or in a generator expression.
std::optional<bool> AutoSyncIn(const std::string& word);

}  // namespace tilebench
