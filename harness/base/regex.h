#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace tilebench {

// A user's regular expression (ECMAScript), to be looked for in names.
class Regex {
 public:
  // Throws InputError, naming `option`, if the expression is malformed or very long.
  Regex(const std::string& expression, std::string_view option);

  [[nodiscard]] bool FoundIn(std::string_view name) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace tilebench
