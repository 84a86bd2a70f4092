#include "tilebench/times/records/detail/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

namespace tilebench {
namespace {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// The length of the thousands separator that starts `text`, or 0.
size_t SeparatorLength(std::string_view text, char decimal_mark) {
  if (text[0] == decimal_mark) return 0;
  for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (text.starts_with(mark)) return mark.size();
  }
  return 0;
}

// With a decimal point and no separators. Empty if a separator does not precede three digits.
std::string PlainSpelling(std::string_view cell, char decimal_mark) {
  if (const char evident = EvidentDecimalMark(cell)) decimal_mark = evident;
  if (decimal_mark == 0 && cell.find_first_of(".,") != std::string_view::npos) return "";
  if (cell.starts_with('\'')) cell.remove_prefix(1);  // a spreadsheet's "keep this as text"
  if (cell.starts_with('+')) cell.remove_prefix(1);
  std::string plain;
  bool past_mark = false;
  while (!cell.empty()) {
    if (const size_t length = IsDigit(cell[0]) ? 0 : SeparatorLength(cell, decimal_mark)) {
      cell.remove_prefix(length);
      const auto digits = std::ranges::find_if_not(cell, IsDigit) - cell.begin();
      if (digits != 3 || plain.empty() || past_mark) return "";
      continue;
    }
    past_mark |= cell[0] == decimal_mark;
    plain += cell[0] == decimal_mark ? '.' : cell[0];
    cell.remove_prefix(1);
  }
  return plain;
}

std::optional<Timestamp> ParsePlainTimestamp(std::string_view text, int exponent) {
  const bool negative = text.starts_with('-');
  const char* at = text.begin() + negative;
  const char* const first = at;
  int64_t digits = 0;
  bool past_point = false;
  for (; at != text.end() && (IsDigit(*at) || (*at == '.' && !past_point)); ++at) {
    if (*at == '.') {
      past_point = true;
    } else if (digits <= (INT64_MAX - 9) / 10) {
      digits = digits * 10 + (*at - '0');
      exponent -= past_point;
    } else {
      exponent += !past_point;
    }
  }
  if (at - first == past_point) return std::nullopt;
  if (at != text.end()) {
    if (*at != 'e' && *at != 'E') return std::nullopt;
    if (++at != text.end() && *at == '+') ++at;
    int8_t power = 0;
    const auto [end, error] = std::from_chars(at, text.end(), power);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    exponent += power;
  }
  Timestamp stamp{.ns = negative ? -digits : digits};
  for (; exponent < 0; ++exponent) stamp.ns /= 10;
  for (; exponent > 0; --exponent) {
    if (__builtin_mul_overflow(stamp.ns, 10, &stamp.ns)) return std::nullopt;
    stamp.resolution_ns *= 10;
  }
  return stamp;
}

}  // namespace

bool IsMissingCell(std::string_view cell) {
  constexpr std::array<std::string_view, 12> kSpellings = {
      "", "N/A", "NA", "NULL", "n/a", "#N/A", "null", "nan", "NaN", "None", "-", "--"};
  return (cell.empty() || !IsDigit(cell[0])) &&
         std::ranges::find(kSpellings, cell) != kSpellings.end();
}

char EvidentDecimalMark(std::string_view cell) {
  const size_t last = cell.find_last_of(".,");
  if (last == std::string_view::npos) return 0;
  const char mark = cell[last];
  const std::string_view before = cell.substr(0, last);
  const std::string_view after = cell.substr(last + 1);
  if (before.find(mark) != std::string_view::npos) return mark == '.' ? ',' : '.';
  const bool could_group = after.size() == 3 && std::ranges::all_of(after, IsDigit) &&
                           !before.empty() && before.size() <= 3 && before[0] != '0' &&
                           std::ranges::all_of(before, IsDigit);
  return could_group ? '\0' : mark;
}

std::optional<double> ParseLocalNumber(std::string_view cell, char decimal_mark) {
  const bool percent = cell.ends_with('%');
  if (percent) cell = cell.substr(0, cell.find_last_not_of(" %") + 1);
  std::optional<double> value = ParsePlainNumber(PlainSpelling(cell, decimal_mark));
  if (value && percent) *value /= 100;
  return value;
}

std::optional<Timestamp> ParseTimestamp(std::string_view cell, char decimal_mark,
                                        int unit_exponent) {
  if (decimal_mark == '.') {
    if (const auto stamp = ParsePlainTimestamp(cell, unit_exponent)) return stamp;
  }
  return ParsePlainTimestamp(PlainSpelling(cell, decimal_mark), unit_exponent);
}

}  // namespace tilebench
