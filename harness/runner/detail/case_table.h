#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "tilebench/base/json.h"

// The tables of test cases that the vendor keeps beside an operator.
namespace tilebench {

// Whether a file's JSON is a table of its API tests: a list of objects with `inputs`.
bool IsApiTable(const Json& document);

// Each gives the table as the `cases` of a case file. `base` is what all of them share, and names
// the project. A row that the project's definition cannot take is left out, with a warning.
struct CaseTableReader {
  const JsonField& base;
  std::function<void(const std::string&)> warn;

  [[nodiscard]] Json ReadKernelTable(const std::filesystem::path& csv,
                                     const Decoding& decoding) const;
  [[nodiscard]] Json ReadApiTable(const JsonField& rows) const;
};

}  // namespace tilebench
