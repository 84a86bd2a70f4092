#include "tilebench/times/records/csv.h"

namespace tilebench {
namespace {

// Apostrophes are looked past, so that guarding can be undone for every text.
bool LooksLikeFormula(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@ \t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string CsvCell(std::string_view text) {
  const bool quoted = text.find_first_of(",\"\r\n") != std::string_view::npos;
  std::string cell = quoted ? "\"" : "";
  if (LooksLikeFormula(text)) cell += '\'';
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  if (quoted) cell += '"';
  return cell;
}

std::string_view WithoutFormulaGuard(std::string_view cell) {
  return cell.starts_with('\'') && LooksLikeFormula(cell) ? cell.substr(1) : cell;
}

}  // namespace tilebench
