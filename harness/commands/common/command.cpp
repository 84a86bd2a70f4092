#include "tilebench/commands/common/command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/text.h"

namespace tilebench::cli {
namespace {

// By name.
std::vector<std::unique_ptr<Command>>& Commands() {
  static std::vector<std::unique_ptr<Command>> commands;
  return commands;
}

void PrintOverview(Console& console) {
  console.Raw(R"(Runs, checks and times tiled kernels for Ascend NPUs and DSPs on an emulator.
Usage: tilebench COMMAND [OPTIONS]

Commands:
)");
  Table commands = Table::OfFacts();
  for (const auto& command : Commands()) {
    const Help help = command->Describe();
    commands.Add({help.name, help.summary});
  }
  Document document;
  document.Add(commands, 2);
  console.Print(document);
  console.Raw(R"(
Examples:
  tilebench run smoke
  tilebench run --set op=addcustom --set 'params.shape=[1024,1024]'
  tilebench run --help

Exit status: 0 all is well; 1 a case failed or regressed; 2 the request or an input is wrong.
)");
}

std::vector<std::string> CommandNames() {
  std::vector<std::string> names;
  for (const auto& command : Commands()) names.push_back(command->Describe().name);
  return names;
}

Command& FindCommand(const std::string& name) {
  for (const auto& command : Commands()) {
    if (command->Describe().name == name) return *command;
  }
  throw InputError(UnknownName("command", name, CommandNames()));
}

// Values are taken once the whole line has parsed, so CLI11 only has to collect them.
CLI::Option* Collect(CLI::App& parser, const Options::Option& option) {
  if (option.arity == Options::Arity::kFlag) return parser.add_flag(option.name, option.help);
  const bool many = option.arity == Options::Arity::kMany;
  CLI::Option* collected =
      parser.add_option(option.name, CLI::callback_t(),
                        many && !option.positional() ? option.help + " (repeatable)" : option.help);
  collected->type_name(option.placeholder)->required(option.required)->take_all();
  if (many && option.positional()) collected->expected(1, -1)->allow_extra_args();
  return collected;
}

std::vector<std::string> OptionNames(const Options& options) {
  std::vector<std::string> names;
  for (const Options::Option& option : options.all()) {
    if (!option.positional()) names.push_back(option.name);
  }
  return names;
}

// CLI11 would take the next option for the value that is missing.
void RequireValues(const std::vector<std::string>& words, const Options& options) {
  const std::vector<std::string> names = OptionNames(options);
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const auto option = std::ranges::find(options.all(), *word, &Options::Option::name);
    if (option == options.all().end() || option->placeholder.empty()) continue;
    if (++word == words.end() || std::ranges::count(names, *word) > 0) {
      throw InputError(
          fmt::format("{0}: needs a value, as in {0} {1}", option->name, option->placeholder));
    }
  }
}

void RefuseLeftovers(const CLI::App& parser, const Options& options) {
  for (const std::string& word : parser.remaining()) {
    if (word == "--") continue;
    if (word.starts_with('-')) {
      throw InputError(UnknownName("option", word.substr(0, word.find('=')), OptionNames(options)));
    }
    throw InputError(
        fmt::format("unexpected argument '{}'; see `{} --help`", word, parser.get_name()));
  }
}

void TakeValues(const Options::Option& option, const std::vector<std::string>& values) {
  try {
    if (option.arity == Options::Arity::kOne && values.size() > 1) {
      throw InputError(fmt::format("is given {} times; give it once", values.size()));
    }
    for (const std::string& value : values) {
      if (option.arity == Options::Arity::kFlag && value != "true") {
        throw InputError("takes no value");
      }
      option.take(value);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", option.name, error.what()));
  }
}

void LayOutHelp(const Help& help, CLI::App& parser) {
  constexpr size_t kHelpColumn = 35;
  parser.get_formatter()->column_width(kHelpColumn);
  parser.get_formatter()->label("Positionals", "Arguments");
  parser.get_formatter()->label("REQUIRED", "(required)");
  parser.set_help_flag("-h,--help", "Print this help");
  std::string examples = "Examples:";
  for (const std::string& example : help.examples) examples += "\n  " + example;
  parser.footer(examples);
}

void PrintHelp(const std::string& text, Console& console) {
  console.Raw(text);
  console.PrintJson({{"format", 1}, {"kind", "help"}, {"help", text}});
}

Command* ParseOptions(Command& command, std::vector<std::string> words, Console& console) {
  const Help help = command.Describe();
  Options options;
  command.Declare(options);
  bool json = false;  // the console has seen it already
  options.Flag("--json", json, "Print one JSON document and nothing else");

  std::string summary = help.summary;
  if (const auto& [passed_on, about] = options.passed_on(); passed_on != nullptr) {
    summary += ". " + about;
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end()) passed_on->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }

  CLI::App parser(summary, "tilebench " + help.name);
  parser.allow_extras();
  LayOutHelp(help, parser);
  std::vector<const CLI::Option*> collected;
  for (const Options::Option& option : options.all()) collected.push_back(Collect(parser, option));

  RequireValues(words, options);
  try {
    std::ranges::reverse(words);  // CLI11 reads from the back
    parser.parse(words);
  } catch (const CLI::CallForHelp&) {
    PrintHelp(parser.help(), console);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    RefuseLeftovers(parser, options);
    throw InputError(fmt::format("{}; see `tilebench {} --help`", error.what(), help.name));
  }
  RefuseLeftovers(parser, options);
  for (size_t index = 0; index < collected.size(); ++index) {
    TakeValues(options.all()[index], collected[index]->results());
  }
  return &command;
}

}  // namespace

bool RegisterCommand(std::unique_ptr<Command> command) {
  const auto name = [](const std::unique_ptr<Command>& each) { return each->Describe().name; };
  const auto place = std::ranges::upper_bound(Commands(), name(command), {}, name);
  Commands().insert(place, std::move(command));
  return true;
}

Command* ParseCommandLine(const std::vector<std::string>& words, Console& console) {
  const auto name = std::ranges::find_if(words, [](const auto& word) { return word != "--json"; });
  if (name == words.end()) {
    PrintOverview(console);
    throw InputError("no command was given");
  }
  std::vector<std::string> rest(name + 1, words.end());
  if (*name == "--version") {
    console.Raw(fmt::format("tilebench {}\n", Version()));
    console.PrintJson({{"format", 1}, {"kind", "version"}, {"version", Version()}});
    return nullptr;
  }
  if (*name != "--help" && *name != "-h" && *name != "help") {
    return ParseOptions(FindCommand(*name), std::move(rest), console);
  }
  if (!rest.empty() && !rest[0].starts_with('-')) {
    return ParseOptions(FindCommand(rest[0]), {"--help"}, console);
  }
  PrintOverview(console);
  console.PrintJson({{"format", 1}, {"kind", "commands"}, {"commands", CommandNames()}});
  return nullptr;
}

void ReportRefusal(const std::vector<std::string>& words, const std::string& message) {
  const auto name = std::ranges::find_if(words, [](const auto& word) { return word != "--json"; });
  for (const auto& command : Commands()) {
    if (name != words.end() && command->Describe().name == *name) {
      command->OnRefusal(words, message);
    }
  }
}

}  // namespace tilebench::cli
