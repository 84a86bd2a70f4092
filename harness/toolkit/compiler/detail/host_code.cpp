#include "tilebench/toolkit/compiler/detail/host_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tilebench/toolkit/compiler/c_values.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::loader {
namespace {

using Tokens = std::span<const std::string_view>;

bool IsOneOf(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token) != words.end();
}

// The index of the bracket that closes the one at `open`, or the size if none does.
size_t Closer(Tokens tokens, size_t open) {
  int depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    if (IsOneOf(tokens[i], {"(", "[", "{"})) ++depth;
    if (IsOneOf(tokens[i], {")", "]", "}"}) && --depth == 0) return i;
  }
  return tokens.size();
}

// The index of what looks like the name in a function's declaration.
std::optional<size_t> GuessName(Tokens head) {
  int angles = 0;
  for (size_t i = 0; i + 1 < head.size(); ++i) {
    if (IsOneOf(head[i], {"operator", "typedef", "using", "static_assert"})) break;
    if (head[i] == "=" && angles == 0) break;
    angles += head[i] == "<" ? 1 : head[i] == ">" ? -1 : 0;
    if (head[i] == "(" && angles == 0 && i > 0 &&
        !IsOneOf(head[i - 1], {"__attribute__", "alignas", "decltype", "requires"})) {
      const bool plain = IsIdentifier(head[i - 1]) && !IsOneOf(head[i + 1], {"*", "&"});
      return plain ? std::optional(i - 1) : std::nullopt;
    }
    if (IsOneOf(head[i], {"(", "["})) i = Closer(head, i);
  }
  return std::nullopt;
}

struct Declaration {
  Tokens head;  // up to its body or its semicolon
  Tokens whole;
};

// The text at namespace scope, cut after each semicolon and body. Empty if the brackets do not
// match: the compiler is better at saying where.
std::vector<Declaration> DeclarationsIn(Tokens tokens) {
  std::vector<Declaration> declarations;
  for (size_t start = 0, i = 0; i < tokens.size(); ++i) {
    if (IsOneOf(tokens[i], {"(", "["})) i = Closer(tokens, i);
    if (i == tokens.size()) return {};
    if (!IsOneOf(tokens[i], {";", "{", "}"})) continue;
    const Tokens head = tokens.subspan(start, i - start);
    const bool opens_scope = std::ranges::find(head, "namespace") != head.end() ||
                             (head.size() == 2 && head[0] == "extern");
    if (tokens[i] == "{" && !opens_scope) i = Closer(tokens, i);
    if (i == tokens.size()) return {};
    declarations.push_back({opens_scope ? Tokens() : head, tokens.subspan(start, i + 1 - start)});
    start = i + 1;
  }
  return declarations;
}

size_t OffsetOf(std::string_view token, const Preprocessed& unit) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the tokens lie in one text
  return token.data() - unit.text.data();
}

// The name of the one function that is declared here. Nothing if it may be called without the
// user's code naming it, as a specialisation or a range's `begin` is.
std::optional<std::string_view> DroppableName(const Declaration& declaration,
                                              const Preprocessed& unit,
                                              const std::set<size_t>& names) {
  const Tokens head = declaration.head;
  const auto name = std::ranges::find_if(
      head, [&](std::string_view token) { return names.contains(OffsetOf(token, unit)); });
  if (name == head.end() || IsOneOf(*name, {"begin", "end", "get", "swap"})) return std::nullopt;
  if (head.size() > 2 && head[0] == "template" && head[2] == ">") return std::nullopt;
  const bool declares_more =  // such as `int a(1), b(2);`
      declaration.whole.back() == ";" && Closer(head, name - head.begin() + 1) + 1 != head.size();
  return declares_more ? std::nullopt : std::optional(*name);
}

// Of the [aicore] or [host, aicore] that the tokens start with, if more follows; else 0.
size_t CoreAttributeLength(Tokens tokens) {
  if (tokens[0] != "[") return 0;
  size_t end = 1;
  while (end < tokens.size() && IsOneOf(tokens[end], {"host", "aicore", ","})) ++end;
  const bool is_closed = end + 1 < tokens.size() && tokens[end] == "]";
  return is_closed && std::ranges::count(tokens.first(end), "aicore") > 0 ? end + 1 : 0;
}

// Of the first and the last mark of each <<<...>>>, which a parenthesis follows.
std::vector<std::pair<size_t, size_t>> LaunchSettingsIn(const Preprocessed& unit) {
  const Tokens tokens = unit.tokens;
  const auto is_triple = [&](size_t i, std::string_view marks) {
    return i + 3 < tokens.size() && unit.text.compare(OffsetOf(tokens[i], unit), 3, marks) == 0;
  };
  std::vector<std::pair<size_t, size_t>> found;
  for (size_t open = 0; open < tokens.size(); ++open) {
    if (!is_triple(open, "<<<") || (open > 0 && tokens[open - 1] == "operator")) continue;
    for (size_t i = open; i < tokens.size() && tokens[i] != ";"; ++i) {
      if (!is_triple(i, ">>>") || tokens[i + 3] != "(") continue;
      found.emplace_back(std::exchange(open, i), i + 2);
      break;
    }
  }
  return found;
}

}  // namespace

void DropVendorSyntax(Preprocessed& unit) {
  const Tokens tokens = unit.tokens;
  const auto blank = [&](size_t first, size_t count) {
    for (const std::string_view token : tokens.subspan(first, count)) unit.Blank(token);
  };
  for (const auto& [first, last] : LaunchSettingsIn(unit)) blank(first, last + 1 - first);
  for (size_t open = 0; open + 3 < tokens.size(); ++open) {
    // A subscript is followed by punctuation, and the attribute by more of its declaration.
    if (const size_t length = CoreAttributeLength(tokens.subspan(open));
        length > 0 && IsIdentifier(tokens[open + length])) {
      blank(open, length);
    }
  }
}

std::string WithLaunchesAsCalls(Preprocessed& unit) {
  const auto offset = [&](size_t token) { return OffsetOf(unit.tokens[token], unit); };
  std::map<size_t, std::string, std::greater<>> calls;  // by where they go
  for (const auto& [first, last] : LaunchSettingsIn(unit)) {
    const size_t closer = Closer(unit.tokens, last + 1);
    if (closer == unit.tokens.size()) continue;
    std::string settings = unit.text.substr(offset(first) + 3, offset(last) - offset(first) - 5);
    std::ranges::replace(settings, '\n', ' ');
    const auto lines =
        std::count(unit.text.begin() + offset(first), unit.text.begin() + offset(closer), '\n');
    calls[offset(closer) + 1] = fmt::format(", ::{}({}, {})", kLaunchFunction, lines, settings);
  }
  DropVendorSyntax(unit);
  std::string text = unit.text;
  for (const auto& [at, call] : calls) text.insert(at, call);
  return text;
}

bool DropUnreachable(Preprocessed& unit, std::string_view root, const std::set<size_t>& names) {
  std::multimap<std::string_view, Tokens> unreached;
  std::vector<Tokens> reached = {Tokens(&root, 1)};
  for (const Declaration& declaration : DeclarationsIn(unit.tokens)) {
    if (const auto name = DroppableName(declaration, unit, names)) {
      unreached.emplace(*name, declaration.whole);
    } else {
      reached.push_back(declaration.whole);
    }
  }
  while (!reached.empty()) {
    const Tokens declaration = reached.back();
    reached.pop_back();
    for (const std::string_view token : declaration) {
      const auto [first, last] = unreached.equal_range(token);
      for (auto function = first; function != last; ++function) reached.push_back(function->second);
      unreached.erase(first, last);
    }
  }
  for (const auto& [name, function] : unreached) {
    for (const std::string_view token : function) unit.Blank(token);
  }
  return !unreached.empty();
}

std::set<size_t> GuessFunctionNames(const Preprocessed& unit) {
  std::set<size_t> names;
  for (const auto& [head, whole] : DeclarationsIn(unit.tokens)) {
    if (const std::optional<size_t> name = GuessName(head)) {
      names.insert(OffsetOf(head[*name], unit));
    }
  }
  return names;
}

}  // namespace tilebench::loader
