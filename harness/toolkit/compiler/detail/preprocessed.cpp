#include "tilebench/toolkit/compiler/detail/preprocessed.h"

#include <algorithm>
#include <utility>

#include "tilebench/toolkit/compiler/c_values.h"

namespace tilebench::loader {
namespace {

// The length of the string or character literal that `text` starts with.
size_t LiteralLength(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return std::min(end + 1, text.size());
}

size_t TokenLength(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return LiteralLength(text);
  const auto in_word = [&](char c) {
    return IsIdentifierCharacter(c) || (c & 0x80) != 0 || (c == '\'' && IsDigit(text[0]));
  };
  const size_t word = std::ranges::find_if_not(text, in_word) - text.begin();
  if (word == 0 || text[word - 1] != 'R' || !text.substr(word).starts_with('"')) {
    return std::max<size_t>(word, 1);
  }
  const std::string_view tag = text.substr(word + 1, text.find('(', word) - word - 1);
  const size_t close = text.find(")" + std::string(tag) + '"', word);
  return close == std::string_view::npos ? word : close + tag.size() + 2;
}

std::string Unquote(std::string_view literal) {
  std::string text;
  for (size_t i = 1; i + 1 < literal.size(); ++i) {
    if (literal[i] != '\\') {
      text += literal[i];
    } else if (const char c = literal[++i]; IsDigit(c)) {
      text += static_cast<char>(std::stoi(std::string(literal.substr(i, 3)), nullptr, 8));
      i += 2;
    } else {
      text += c == 'n' ? '\n' : c == 't' ? '\t' : c;
    }
  }
  return text;
}

}  // namespace

Preprocessed::Preprocessed(std::string output) : text(std::move(output)) {
  std::string file;
  bool at_line_start = true;
  for (std::string_view rest = text; !rest.empty();) {
    const char first = rest[0];
    size_t length = 1;
    if (first == '\n' || first == ' ' || first == '\t') {
      at_line_start |= first == '\n';
    } else if (const bool directive = at_line_start && first == '#';
               directive || file.starts_with('/')) {
      length = std::min(rest.find('\n'), rest.size());
      if (directive) ReadDirective(rest.substr(0, length), file);
    } else {
      length = TokenLength(rest);
      tokens.push_back(rest.substr(0, length));
      at_line_start = false;
    }
    rest.remove_prefix(length);
  }
}

// Reads `# 12 "path" 1`, whose flag 1 means that the file is being entered, and `#include <name>`.
void Preprocessed::ReadDirective(std::string_view line, std::string& file) {
  const size_t open = line.find_first_of("\"<");
  if (open == std::string_view::npos) return;
  if (line.starts_with("#include")) {
    const size_t close = line.find(line[open] == '<' ? '>' : '"', open + 1);
    includes.push_back({file, std::string(line.substr(open + 1, close - open - 1))});
    Blank(line);
  } else if (line.starts_with("# ") && IsDigit(line[2])) {
    const std::string_view literal = line.substr(open, LiteralLength(line.substr(open)));
    file = Unquote(literal);
    const bool entered = line.substr(open + literal.size()).starts_with(" 1");
    if (entered && !file.starts_with('<')) files.push_back(file);
  }
}

void Preprocessed::Blank(std::string_view token) {
  const auto begin = text.begin() + (token.data() - text.data());
  std::replace_if(
      begin, begin + std::ssize(token), [](char c) { return c != '\n'; }, ' ');
}

}  // namespace tilebench::loader
