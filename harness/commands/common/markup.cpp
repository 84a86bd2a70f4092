#include "tilebench/commands/common/markup.h"

#include <fmt/core.h>

#include <bit>
#include <cstdint>

#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// The length of the UTF-8 character that starts the text; 0 if there is none that XML allows.
size_t XmlCharacterBytes(std::string_view text) {
  constexpr uint32_t kLeastByLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(lead);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const uint8_t byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3FU);
  }
  const bool reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
  return code >= kLeastByLength[length] && code <= 0x10FFFF && !reserved ? length : 0;
}

}  // namespace

std::string MarkupText(std::string_view text) {
  const std::string printable = Printable(text);
  std::string escaped;
  for (std::string_view rest = printable; !rest.empty();) {
    const size_t length = XmlCharacterBytes(rest);
    constexpr std::string_view kEntities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    if (const size_t mark = std::string_view("<>&\"'").find(rest[0]); mark != std::string::npos) {
      escaped += kEntities[mark];
    } else if (length == 0) {
      escaped += fmt::format("\\x{:02x}", static_cast<uint8_t>(rest[0]));
    } else {
      escaped += rest.substr(0, length);
    }
    rest.remove_prefix(length == 0 ? 1 : length);
  }
  return escaped;
}

}  // namespace tilebench
