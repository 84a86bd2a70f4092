#include "tilebench/base/regex.h"

#include <fmt/core.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// Where PCRE2 would differ from ECMAScript: \u0041, [^], a group that took no part, and $.
constexpr uint32_t kAsEcmaScript =
    PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF | PCRE2_DOLLAR_ENDONLY;
constexpr uint32_t kByCharacter = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
// For one name. Either is reached within a second.
constexpr uint32_t kMaxMatchSteps = 10'000'000;
constexpr uint32_t kMaxMatchKibibytes = 256 << 10;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR CodeUnits(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string RegexErrorText(int error) {
  PCRE2_UCHAR text[256] = {};
  pcre2_get_error_message(error, text, sizeof text);
  return reinterpret_cast<const char*>(text);
}

}  // namespace

struct Regex::Compiled {
  std::string origin;  // the option and the expression, for messages
  Owned<pcre2_code> code;
  Owned<pcre2_match_context> limits;
};

Regex::Regex(const std::string& expression, std::string_view option) {
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                             pcre2_compile_context_free);
  Owned<pcre2_match_context> limits(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  if (!context || !limits) throw std::bad_alloc();
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_BAD_ESCAPE_IS_LITERAL);
  pcre2_set_match_limit(limits.get(), kMaxMatchSteps);
  pcre2_set_heap_limit(limits.get(), kMaxMatchKibibytes);

  int error = 0;
  size_t offset = 0;
  Owned<pcre2_code> code(
      pcre2_compile(CodeUnits(expression), expression.size(), kAsEcmaScript | kByCharacter, &error,
                    &offset, context.get()),
      pcre2_code_free);
  std::string origin = fmt::format("{}: '{}'", option, Excerpt(expression, 200));
  if (!code) {
    throw InputError(
        fmt::format("{} is not a regular expression: {}", origin, RegexErrorText(error)));
  }
  compiled_ =
      std::make_shared<Compiled>(Compiled{std::move(origin), std::move(code), std::move(limits)});
}

bool Regex::FoundIn(std::string_view name) const {
  const Owned<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!match) throw std::bad_alloc();
  const int result = pcre2_match(compiled_->code.get(), CodeUnits(name), name.size(), 0, 0,
                                 match.get(), compiled_->limits.get());
  if (result >= 0 || result == PCRE2_ERROR_NOMATCH) return result >= 0;
  throw InputError(fmt::format("{} takes too long on '{}' ({}); simplify its nested repeats",
                               compiled_->origin, Excerpt(name, 80), RegexErrorText(result)));
}

std::string RegexOfNames(const std::vector<std::string>& names) {
  constexpr std::string_view kSpecial = R"(\^$.|?*+()[]{})";
  std::string choices;
  for (const std::string& name : names) {
    if (!choices.empty()) choices += '|';
    for (const unsigned char letter : name) {
      if (letter < ' ' || letter == 0x7F) {
        choices += fmt::format("\\x{:02x}", letter);
        continue;
      }
      if (kSpecial.find(static_cast<char>(letter)) != std::string_view::npos) choices += '\\';
      choices += static_cast<char>(letter);
    }
  }
  return names.size() == 1 ? '^' + choices + '$' : "^(" + choices + ")$";
}

}  // namespace tilebench
