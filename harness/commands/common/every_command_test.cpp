// What all commands have in common, checked on each one that the program lists.

#include <gmock/gmock.h>

#include <cctype>
#include <map>
#include <set>
#include <sstream>

#include "tilebench/commands/common/test_program.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"

namespace tilebench {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

struct OptionHelp {
  std::string placeholder;
  std::string text;  // without its default
};

// From the lines of a command's --help that read "  --name PLACEHOLDER   Text (default: ...)".
std::map<std::string, OptionHelp> OptionsInHelp(const std::string& help) {
  std::map<std::string, OptionHelp> options;
  std::istringstream lines(help);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  --")) continue;
    const size_t gap = line.find("  ", 2);
    std::string name;
    std::string placeholder;
    std::istringstream(line.substr(0, gap)) >> name >> placeholder;
    std::string text = gap == std::string::npos ? "" : line.substr(gap);
    if (text.empty()) std::getline(lines, text);  // a long name pushes it to the next line
    text.erase(0, text.find_first_not_of(' '));
    options[name] = {placeholder, text.substr(0, text.find(" (default: "))};
  }
  return options;
}

class EveryCommand : public testing::Test, protected TestProgram {
 protected:
  using TestProgram::Run;

  // Each command's --help, by the command's name.
  const std::map<std::string, std::string>& Helps() const {
    static const auto helps = [this] {
      std::map<std::string, std::string> texts;
      const Json names = RunJson({"--help"})["commands"];
      for (const std::string name : names) texts[name] = Run({name, "--help"}).out;
      return texts;
    }();
    return helps;
  }

  // Exit status 2, and the same message on standard error and in the one JSON document.
  void ExpectRefusal(Words words, const std::string& reason) const {
    SCOPED_TRACE(testing::PrintToString(words));
    words.emplace_back("--json");
    const ProcessResult result = Run(words);
    ASSERT_EQ(result.exit_code, 2);
    const Json document = ParseJson(result.out, "standard output");
    const std::string message = document["error"];
    EXPECT_EQ(document["format"], 1);
    EXPECT_EQ(document["kind"], "error");
    EXPECT_EQ(result.err, "tilebench: " + message + '\n');
    EXPECT_THAT(message, HasSubstr(reason));
    EXPECT_FALSE(message.ends_with('.')) << message;
  }
};

TEST_F(EveryCommand, HasExamplesAndExplainsEachOption) {
  ASSERT_TRUE(Helps().contains("run"));
  for (const auto& [command, help] : Helps()) {
    EXPECT_THAT(help, HasSubstr("Examples:\n  tilebench " + command));
    const auto options = OptionsInHelp(help);
    EXPECT_TRUE(options.contains("--json")) << command;
    EXPECT_TRUE(options.contains("--overwrite") || !options.contains("--out")) << command;
    for (const auto& [name, option] : options) {
      EXPECT_TRUE(std::isupper(option.text[0]) && !option.text.ends_with('.')) << command << name;
    }
  }
}

TEST_F(EveryCommand, SaysTheSameOfASharedOption) {
  // What these name, save or show depends on the command.
  const std::set<std::string> particular = {"--a",     "--actual", "--all", "--b",
                                            "--dtype", "--input",  "--out", "--quick"};
  std::map<std::string, OptionHelp> first;
  for (const auto& [command, help] : Helps()) {
    for (const auto& [name, option] : OptionsInHelp(help)) {
      if (particular.contains(name)) continue;
      const OptionHelp& usual = first.emplace(name, option).first->second;
      EXPECT_EQ(option.placeholder, usual.placeholder) << command << name;
      EXPECT_EQ(option.text, usual.text) << command << name;
    }
  }
}

TEST_F(EveryCommand, RefusesAnUnknownOptionAndAnEmptyRequest) {
  const std::set<std::string> need_nothing = {"cache", "list", "validate"};
  for (const auto& [command, help] : Helps()) {
    ExpectRefusal({command, "--jsno"}, "unknown option '--jsno'; did you mean '--json'?");
    if (!need_nothing.contains(command)) ExpectRefusal({command}, "");
  }
  EXPECT_TRUE(std::filesystem::is_empty(Path("")));
}

TEST_F(EveryCommand, NamesAFileThatIsMissing) {
  // Any other command is given the file alone.
  const std::map<std::string, Words> arguments = {
      {"ab", {"absent.json", "smoke"}},
      {"baseline", {"absent.json", "--out", "out"}},
      {"compare", {"absent.json", "absent.json"}},
      {"nightly", {"absent.json", "--history", "history"}},
      {"reduce-order",
       {"--input", "absent.json", "--actual", "absent.json", "--length", "4", "--dtype",
        "float32"}}};
  for (const auto& [command, help] : Helps()) {
    if (command == "accept" || command == "cache") continue;  // they take no file
    Words words = arguments.contains(command) ? arguments.at(command) : Words{"absent.json"};
    words.insert(words.begin(), command);
    ExpectRefusal(words, "cannot read absent.json");
  }
  EXPECT_TRUE(std::filesystem::is_empty(Path("")));
}

TEST_F(EveryCommand, ReplacesAResultOnlyWithOverwrite) {
  Write("add.json", R"({"op": "addcustom", "params": {"shape": [4096]}})");
  Write("nothing.cpp", "int main() {}");
  ASSERT_EQ(Run({"run", "add.json", "--shard", "0/1", "--out", "shard"}).exit_code, 0);
  // Any other command is given the case alone.
  const std::map<std::string, Words> arguments = {
      {"ab", {"add.json", "add.json"}},
      {"bench", {"add.json", "--repetitions", "2", "--min-time", "0.001"}},
      {"exec", {"nothing.cpp"}},
      {"fixed-cost", {"add.json", "--quick"}},
      {"merge", {"shard"}},
      {"report", {"shard", "--no-figures"}},
      {"tune", {"add.json", "--budget", "2"}}};
  for (const auto& [command, help] : Helps()) {
    if (!OptionsInHelp(help).contains("--out")) continue;
    if (command == "exec" && !loader::ChooseCompiler().traces) continue;
    Words words = arguments.contains(command) ? arguments.at(command) : Words{"add.json"};
    words.insert(words.begin(), {command, "--out", "new/" + command});
    EXPECT_EQ(RunJson(words).value("error", ""), "") << command;
    ExpectRefusal(words, "; choose another --out, or add --overwrite");
    words.emplace_back("--overwrite");
    EXPECT_EQ(Run(words).exit_code, 0) << command;
  }
}

TEST_F(EveryCommand, RefusesAnAmbiguousThreshold) {
  for (const auto& [command, help] : Helps()) {
    if (!OptionsInHelp(help).contains("--threshold")) continue;
    Words words = {command, "absent.json", "--threshold", "0.5"};
    if (command == "nightly") words.insert(words.end(), {"--history", "history"});
    ExpectRefusal(words, "write 0.5% or 50%");
  }
}

}  // namespace
}  // namespace tilebench
