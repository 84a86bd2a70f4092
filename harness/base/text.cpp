#include "tilebench/base/text.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>

#include "tilebench/base/error.h"

namespace tilebench {
namespace {

constexpr size_t kLongestEchoedName = 80;
constexpr size_t kMostListedNames = 32;

// Levenshtein distance, ignoring case.
size_t EditDistance(std::string_view from, std::string_view to) {
  const auto fold = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t substitution = diagonal + (fold(letter) == fold(to[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// Lower is nearer. An abbreviation ("conv3d", "fp16" for "float16") counts as near.
size_t NameDistance(std::string_view given, std::string_view name) {
  const size_t distance = EditDistance(given, name);
  const bool abbreviates =
      name.size() == given.size() + distance && given.size() > 2 &&
      (given.size() > 3 || name.find(given) != std::string_view::npos || name[0] == given[0]);
  return abbreviates ? std::min<size_t>(distance, 2) : distance;
}

}  // namespace

std::string UnknownName(std::string_view what, std::string_view given,
                        const std::vector<std::string>& known) {
  given = StartOf(given, kLongestEchoedName);
  const std::string unknown = fmt::format("unknown {} '{}'", what, Printable(given));
  if (known.empty()) return unknown + " (there are none)";
  const auto nearest = std::ranges::min_element(
      known, {}, [&](const std::string& name) { return NameDistance(given, name); });
  const bool lists = known.size() <= kMostListedNames;
  const size_t longer = std::max(given.size(), nearest->size());
  const bool is_near = NameDistance(given, *nearest) <= std::max<size_t>(longer / 2, 2);
  std::string message = unknown;
  if (is_near || !lists) message += fmt::format("; did you mean '{}'?", Printable(*nearest));
  if (lists) message += Printable(fmt::format(" (known: {})", fmt::join(known, ", ")));
  return message;
}

size_t IndexOfName(std::string_view what, std::string_view given,
                   std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, given);
  if (found != names.end()) return found - names.begin();
  throw InputError(UnknownName(what, given, {names.begin(), names.end()}));
}

std::string FormatBytes(int64_t bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024; amount /= 1024) ++unit;
  std::string number = fmt::format("{:.1f}", amount);
  if (number.ends_with(".0")) number.resize(number.size() - 2);
  return fmt::format("{} {}", number, kUnits.at(unit));
}

std::string FormatUs(double us) {
  if (us == 0) return "0";
  const int whole_digits = static_cast<int>(std::floor(std::log10(std::abs(us)))) + 1;
  return fmt::format("{:.{}f}", us, std::clamp(4 - whole_digits, 0, 6));
}

std::string FewOf(std::vector<std::string> names) {
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const size_t shown = std::min<size_t>(names.size(), 3);
  std::string text = fmt::format("{}", fmt::join(names.begin(), names.begin() + shown, ", "));
  if (shown < names.size()) text += fmt::format(" and {} more", names.size() - shown);
  return text;
}

Character FirstCharacter(std::string_view text) {
  const std::string_view head = text.substr(0, 4);
  if (utf8::find_invalid(head) == 0) return {head.substr(0, 1)};
  const auto* end = head.begin();
  const uint32_t code = utf8::next(end, head.end());
  return {{head.begin(), end}, code};
}

std::string_view StartOf(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  for (size_t end = 0;;) {
    const size_t next = end + FirstCharacter(text.substr(end)).bytes.size();
    if (next > max_bytes) return text.substr(0, end);
    end = next;
  }
}

std::string Excerpt(std::string_view text, size_t max_bytes) {
  return Printable(StartOf(text, max_bytes)) + (text.size() > max_bytes ? "..." : "");
}

std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [bytes, code] = FirstCharacter(text);
    if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {  // U+0080 to U+009F are controls too
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return shown;
}

std::string MarkdownText(std::string_view text) {
  constexpr const char* kEntities[] = {"&lt;", "&gt;", "&amp;"};
  std::string escaped;
  for (const char c : Printable(text)) {
    if (const size_t entity = std::string_view("<>&").find(c); entity != std::string_view::npos) {
      escaped += kEntities[entity];
      continue;
    }
    if (std::string_view("\\`*_[]|~#!$@").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string ShellWord(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,/:@%").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace tilebench
