#include "tilebench/commands/common/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench::cli {
namespace {

template <typename Value>
Value ParseInRange(std::string_view text, Value min, Value max, std::string_view kind) {
  Value value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size() ||
      !(value >= min && value <= max)) {
    throw InputError(fmt::format("takes {} from {} to {}, not '{}'", kind, min, max, text));
  }
  return value;
}

std::vector<int64_t> ParseIntegerList(std::string_view text, int64_t min, int64_t max) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::vector<int64_t> values;
  for (;;) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    const size_t comma = text.find(',');
    values.push_back(
        ParseInRange(text.substr(0, comma), min, max, "comma-separated whole numbers"));
    if (comma == std::string_view::npos) return values;
    text.remove_prefix(comma + 1);
  }
}

std::string NonEmpty(const std::string& text) {
  if (text.empty()) throw InputError("the value is empty");
  return text;
}

}  // namespace

Options::Option& Options::Parsed(const std::string& name, Taker take, const std::string& help,
                                 Arity arity) {
  const size_t space = name.find(' ');
  options_.push_back({.name = name.substr(0, space),
                      .placeholder = space == std::string::npos ? "" : name.substr(space + 1),
                      .help = help,
                      .arity = arity,
                      .take = std::move(take)});
  return options_.back();
}

Options::Option& Options::Flag(const std::string& name, bool& target, const std::string& help) {
  const auto take = [&target](const std::string&) { target = true; };
  return Parsed(name, take, help, Arity::kFlag);
}

Options::Option& Options::Text(const std::string& name, std::string& target,
                               const std::string& help) {
  const auto take = [&target](const std::string& text) { target = NonEmpty(text); };
  return Parsed(name, take, help);
}

Options::Option& Options::Texts(const std::string& name, std::vector<std::string>& target,
                                const std::string& help) {
  const auto take = [&target](const std::string& text) { target.push_back(NonEmpty(text)); };
  return Parsed(name, take, help, Arity::kMany);
}

Options::Option& Options::Choice(const std::string& name, std::string& target,
                                 const std::vector<std::string>& choices, const std::string& help) {
  const Taker take = [&target](const std::string& text) { target = text; };
  Option& option = Choice(name, take, choices, help);
  option.initial = target;
  return option;
}

Options::Option& Options::Choice(const std::string& name, const Taker& take,
                                 const std::vector<std::string>& choices, const std::string& help) {
  const auto check_and_take = [take, choices](const std::string& text) {
    if (std::ranges::find(choices, text) == choices.end()) {
      throw InputError(UnknownName("value", text, choices));
    }
    take(text);
  };
  Option& option = Parsed(name, check_and_take, help);
  option.placeholder = fmt::to_string(fmt::join(choices, "|"));
  return option;
}

Options::Option& Options::Integer(const std::string& name, int64_t& target, int64_t min,
                                  int64_t max, const std::string& help) {
  const auto take = [=, &target](const std::string& text) {
    target = ParseInRange(text, min, max, "a whole number");
  };
  Option& option = Parsed(name, take, help);
  option.initial = fmt::to_string(target);
  return option;
}

Options::Option& Options::Integers(const std::string& name, std::vector<int64_t>& target,
                                   int64_t min, int64_t max, const std::string& help) {
  const auto take = [=, &target](const std::string& text) {
    target = ParseIntegerList(text, min, max);
  };
  return Parsed(name, take, help);
}

Options::Option& Options::Number(const std::string& name, double& target, double min, double max,
                                 const std::string& help) {
  const auto take = [=, &target](const std::string& text) {
    target = ParseInRange(text, min, max, "a number");
  };
  Option& option = Parsed(name, take, help);
  option.initial = fmt::to_string(target);
  return option;
}

}  // namespace tilebench::cli
