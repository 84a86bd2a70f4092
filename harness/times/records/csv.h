#pragma once

#include <string>
#include <string_view>

namespace tilebench {

// One CSV cell that holds this text. Text that a spreadsheet would run as a formula, or that
// begins with a blank, gets a leading apostrophe.
std::string CsvCell(std::string_view text);

// Undoes that apostrophe.
std::string_view WithoutFormulaGuard(std::string_view cell);

}  // namespace tilebench
