#include "tilebench/toolkit/compiler/cmake_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <string_view>

#include "tilebench/base/files.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/toolkit/compiler/source_text.h"

namespace tilebench {
namespace {

using CmakeVariables = std::map<std::string, std::string>;

// Takes a word or a bracket from the front of the text, past blanks and comments. Empty at the end.
std::string_view NextCmakeToken(std::string_view& text) {
  const auto take = [&](size_t count) {
    const std::string_view taken = text.substr(0, count);
    text.remove_prefix(taken.size());
    return taken;
  };
  while (take(text.find_first_not_of(" \t\r\n")), text.starts_with('#')) {
    take(text.starts_with("#[[") ? text.find("]]") : text.find('\n'));
  }
  if (text.starts_with('(') || text.starts_with(')')) return take(1);
  if (text.starts_with('"')) return take(std::min(text.find('"', 1), text.size()) + 1);
  return take(text.find_first_of(" \t\r\n()#"));
}

// A quoted word is split too, as a shell splits the options in it.
void AddWords(std::string word, const CmakeVariables& variables, std::vector<std::string>& words) {
  constexpr size_t kMaxWordBytes = 1 << 16;
  for (size_t open = word.rfind("${"); open != std::string::npos && word.size() < kMaxWordBytes;
       open = word.rfind("${")) {
    const size_t close = std::min(word.find('}', open), word.size());
    const auto found = variables.find(word.substr(open + 2, close - open - 2));
    word.replace(open, close + 1 - open, found != variables.end() ? found->second : "");
  }
  std::ranges::replace_if(
      word, [](char letter) { return letter == '"' || letter == ';'; }, ' ');
  std::istringstream parts(word);
  for (std::string part; parts >> part;) words.push_back(part);
}

}  // namespace

bool CmakeCommand::Has(const std::string& word) const {
  return std::ranges::count(words, word) > 0;
}

std::vector<std::string> CmakeCommand::After(const std::string& keyword) const {
  auto first = std::ranges::find(words, keyword);
  if (first != words.end()) ++first;
  return {first, std::find_if(first, words.end(), [](const std::string& word) {
            return word.size() > 5 &&
                   word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos;
          })};
}

std::vector<CmakeCommand> ReadCmakeScript(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "CMakeLists.txt";
  if (std::error_code ignored; !is_regular_file(file, ignored)) return {};
  const std::string script = ReadFile(file, loader::kMaxSourceBytes);

  CmakeVariables variables = {{"CMAKE_CURRENT_SOURCE_DIR", "."}, {"CMAKE_CURRENT_LIST_DIR", "."}};
  std::vector<CmakeCommand> commands;
  CmakeCommand command;
  int depth = 0;
  std::string_view rest = script;
  for (std::string_view token = NextCmakeToken(rest); !token.empty();
       token = NextCmakeToken(rest)) {
    if (token == "(") {
      ++depth;
    } else if (depth == 0) {
      command = {Lowercase(std::string(token))};
    } else if (token != ")") {
      AddWords(std::string(token), variables, command.words);
    } else if (--depth == 0) {
      if (command.name == "set" && !command.words.empty()) {
        variables[command.words[0]] =
            fmt::to_string(fmt::join(command.words.begin() + 1, command.words.end(), ";"));
      }
      commands.push_back(command);
    }
  }
  return commands;
}

bool IsOn(const std::string& value) {
  const std::string word = Lowercase(value);
  return word != "off" && word != "false" && word != "0";
}

std::optional<bool> AutoSyncIn(const std::string& word) {
  constexpr std::string_view kOption = "--cce-auto-sync";
  const size_t at = word.find(kOption);
  if (at == std::string::npos) return std::nullopt;
  const size_t end = at + kOption.size();
  const std::string rest = word.substr(end, word.find_first_of(">,", end) - end);
  if (rest.empty()) return true;
  if (rest.starts_with('=')) return IsOn(rest.substr(1));
  return std::nullopt;  // another option, such as --cce-auto-sync-log
}

}  // namespace tilebench
