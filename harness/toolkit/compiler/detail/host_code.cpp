#include "tilebench/toolkit/compiler/detail/host_code.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tilebench/toolkit/compiler/detail/c_values.h"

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

// The index of the name in a function's declaration. Nothing for any other declaration, and for
// functions that the language or a library may call without the user's code naming them.
std::optional<size_t> FunctionName(Tokens head) {
  if (head.size() > 2 && head[0] == "template" && head[2] == ">") return std::nullopt;
  int angles = 0;
  for (size_t i = 0; i + 1 < head.size(); ++i) {
    if (IsOneOf(head[i], {"operator", "typedef", "using", "static_assert"})) break;
    if (head[i] == "=" && angles == 0) break;
    angles += head[i] == "<" ? 1 : head[i] == ">" ? -1 : 0;
    if (head[i] == "(" && angles == 0 && i > 0 &&
        !IsOneOf(head[i - 1], {"__attribute__", "alignas", "decltype", "requires"})) {
      const bool plain = IsIdentifier(head[i - 1]) && !IsOneOf(head[i + 1], {"*", "&"}) &&
                         !IsOneOf(head[i - 1], {"begin", "end", "get", "swap"});
      return plain ? std::optional(i - 1) : std::nullopt;
    }
    if (IsOneOf(head[i], {"(", "["})) i = Closer(head, i);
  }
  return std::nullopt;
}

// The declarations at namespace scope.
struct Outline {
  std::multimap<std::string_view, Tokens> functions;
  std::vector<Tokens> others;
};

// Nothing if the brackets do not match: the compiler is better at saying where.
std::optional<Outline> OutlineOf(Tokens tokens) {
  Outline outline;
  for (size_t start = 0, i = 0; i < tokens.size(); ++i) {
    if (IsOneOf(tokens[i], {"(", "["})) i = Closer(tokens, i);
    if (i == tokens.size()) return std::nullopt;
    if (!IsOneOf(tokens[i], {";", "{", "}"})) continue;

    const Tokens head = tokens.subspan(start, i - start);
    const bool opens_scope = std::ranges::find(head, "namespace") != head.end() ||
                             (head.size() == 2 && head[0] == "extern");
    std::optional<size_t> name = opens_scope ? std::nullopt : FunctionName(head);
    if (tokens[i] == "{" && !opens_scope) {
      i = Closer(tokens, i);
      if (i == tokens.size()) return std::nullopt;
    } else if (name && (tokens[i] != ";" || Closer(head, *name + 1) + 1 != head.size())) {
      name.reset();  // such as `int a(1), b(2);`
    }
    const Tokens whole = tokens.subspan(start, i + 1 - start);
    if (name) {
      outline.functions.emplace(head[*name], whole);
    } else {
      outline.others.push_back(whole);
    }
    start = i + 1;
  }
  return outline;
}

void DropUnreachable(Preprocessed& unit, Outline outline, std::string_view root) {
  std::vector<Tokens>& reached = outline.others;
  reached.emplace_back(&root, 1);
  while (!reached.empty()) {
    const Tokens declaration = reached.back();
    reached.pop_back();
    for (const std::string_view token : declaration) {
      const auto [first, last] = outline.functions.equal_range(token);
      for (auto function = first; function != last; ++function) reached.push_back(function->second);
      outline.functions.erase(first, last);
    }
  }
  for (const auto& [name, function] : outline.functions) {
    for (const std::string_view token : function) unit.Blank(token);
  }
}

// kernel<<<blocks, nullptr, stream>>>(x) becomes kernel(x).
void DropLaunchBrackets(Preprocessed& unit) {
  const Tokens tokens = unit.tokens;
  const auto is_triple = [&](size_t i, std::string_view marks) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the tokens lie in one text
    return i + 3 < tokens.size() && std::string_view(tokens[i].data(), 3) == marks;
  };
  for (size_t open = 1; open < tokens.size(); ++open) {
    if (!is_triple(open, "<<<") || tokens[open - 1] == "operator") continue;
    for (size_t i = open; i < tokens.size() && tokens[i] != ";"; ++i) {
      if (!is_triple(i, ">>>") || tokens[i + 3] != "(") continue;
      for (const std::string_view token : tokens.subspan(open, i + 3 - open)) unit.Blank(token);
      break;
    }
  }
}

}  // namespace

void DropHostCode(Preprocessed& unit, std::string_view root) {
  if (std::optional<Outline> outline = OutlineOf(unit.tokens)) {
    DropUnreachable(unit, *std::move(outline), root);
  }
  DropLaunchBrackets(unit);
}

}  // namespace tilebench::loader
