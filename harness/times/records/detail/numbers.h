#pragma once

#include <fast_float/fast_float.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tilebench {

// An empty cell, N/A and its like.
bool IsMissingCell(std::string_view cell);

// The decimal mark that this number must be using, or 0 if it does not say: "12", "1,234".
char EvidentDecimalMark(std::string_view cell);

// A finite number as C writes it.
inline std::optional<double> ParsePlainNumber(std::string_view text) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

// A finite number as a profiler or a spreadsheet writes it: 1234.5, "1.234,5", "1 234,5", 1.2E+3,
// 28%. `decimal_mark` settles "1,234" and "1.234"; if it is 0, those give nothing.
std::optional<double> ParseLocalNumber(std::string_view cell, char decimal_mark);

// The same, with a short cut for what profilers write.
inline std::optional<double> ParseCellNumber(std::string_view cell, char decimal_mark) {
  const std::optional<double> plain = decimal_mark == '.' ? ParsePlainNumber(cell) : std::nullopt;
  return plain ? plain : ParseLocalNumber(cell, decimal_mark);
}

// A time stamp with more digits than a double holds.
struct Timestamp {
  int64_t ns = 0;
  double resolution_ns = 1;  // the worth of its last digit
};

// The cell counts units of 10^unit_exponent ns. Gives nothing past the range of int64_t.
std::optional<Timestamp> ParseTimestamp(std::string_view cell, char decimal_mark,
                                        int unit_exponent);

}  // namespace tilebench
