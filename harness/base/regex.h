#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tilebench {

// A user's regular expression, to be looked for in names. It is PCRE2's syntax, set to read
// ECMAScript's too.
class Regex {
 public:
  // Throws InputError, naming `option`, if the expression is malformed.
  Regex(const std::string& expression, std::string_view option);

  // Throws InputError if the search runs away, as nested repeats can make it.
  [[nodiscard]] bool FoundIn(std::string_view name) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

// The expression that is found in these names and in no other: "^(a|b\.c)$".
std::string RegexOfNames(const std::vector<std::string>& names);

}  // namespace tilebench
