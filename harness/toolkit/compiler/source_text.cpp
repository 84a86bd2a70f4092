#include "tilebench/toolkit/compiler/source_text.h"

#include <fmt/core.h>

#include "tilebench/base/files.h"
#include "tilebench/base/text.h"

namespace tilebench::loader {

std::string Define(std::string_view name, std::string_view value) {
  return fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
}

std::string StartFile(std::string_view name) {
  std::string literal;
  for (const char c : Printable(name)) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c;
  }
  return fmt::format("\n#line 1 \"{}\"\n", literal);
}

std::string ReadSource(const std::filesystem::path& source) {
  return DecodeText(ReadFile(source, kMaxSourceBytes), Printable(source.string()));
}

}  // namespace tilebench::loader
