#include "tilebench/base/regex.h"

#include <fmt/core.h>

#include <regex>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// std::regex recurses once per character, of the expression and of the name alike.
constexpr size_t kMaxPatternText = 2048;

}  // namespace

struct Regex::Compiled {
  std::regex regex;
};

Regex::Regex(const std::string& expression, std::string_view option) {
  if (expression.size() > kMaxPatternText) {
    throw InputError(fmt::format("{}: is longer than {} characters", option, kMaxPatternText));
  }
  try {
    compiled_ = std::make_shared<Compiled>(Compiled{std::regex(expression)});
  } catch (const std::regex_error& error) {
    throw InputError(fmt::format("{}: '{}' is not a regular expression: {}", option,
                                 Printable(expression), error.what()));
  }
}

bool Regex::FoundIn(std::string_view name) const {
  name = name.substr(0, kMaxPatternText);
  return std::regex_search(name.begin(), name.end(), compiled_->regex);
}

}  // namespace tilebench
