#include "tilebench/commands/common/markup.h"

#include <fmt/core.h>

#include <cstdint>

#include "tilebench/base/text.h"

namespace tilebench {

std::string MarkupText(std::string_view text) {
  const std::string printable = Printable(text);
  std::string escaped;
  for (std::string_view rest = printable; !rest.empty();) {
    const auto [bytes, code] = FirstCharacter(rest);
    constexpr std::string_view kEntities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    if (const size_t mark = std::string_view("<>&\"'").find(rest[0]); mark != std::string::npos) {
      escaped += kEntities[mark];
    } else if (code == Character::kStrayByte || code == 0xFFFE || code == 0xFFFF) {  // not XML
      for (const uint8_t byte : bytes) escaped += fmt::format("\\x{:02x}", byte);
    } else {
      escaped += bytes;
    }
    rest.remove_prefix(bytes.size());
  }
  return escaped;
}

}  // namespace tilebench
