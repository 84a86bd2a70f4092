#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <initializer_list>
#include "tilebench/times/records/detail/csv_rows.h"

namespace tilebench {

// Units of time, as powers of ten of a nanosecond.
constexpr int kNanosecondExponent = 0;
constexpr int kMicrosecondExponent = 3;

// A column's place in its rows.
struct CsvColumn {
  int index = -1;
  int unit_exponent = kMicrosecondExponent;  // if it holds times
  bool has_unit = false;

  explicit operator bool() const { return index >= 0; }
};

// Finds columns by name, whatever their case, spacing, punctuation and unit: "Step ID" is "stepid",
// and "Task Duration(us)" is "taskduration".
class CsvHeader {
 public:
  explicit CsvHeader(const std::vector<std::string_view>& cells);

  // The column with the first of these names that there is.
  [[nodiscard]] CsvColumn Find(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] int Count(std::string_view name) const;
  [[nodiscard]] const std::string& heading(CsvColumn column) const {
    return headings_[column.index];
  }
  // Up to the last column that has a heading.
  [[nodiscard]] size_t width() const { return headings_.size(); }

  static std::string Key(std::string_view heading);

 private:
  std::vector<std::string> headings_;
  std::vector<std::string> keys_;
};

// A CSV file's table, as a profiler wrote it or as a spreadsheet saved it again. It works out the
// delimiter and the decimal mark, and passes over titles, empty rows and repeated headers.
class CsvTable {
 public:
  // The column that a header must have for the table to be of the wanted kind, if it has it. That
  // column's numbers are the first evidence for the decimal mark.
  using KeyColumn = CsvColumn (*)(const CsvHeader&);

  // Throws InputError, saying that `wanted` is missing, if no header is found.
  static CsvTable Open(TextReader text, KeyColumn key_column, std::string_view wanted);

  [[nodiscard]] const CsvHeader& header() const { return header_; }

  // False at the end. Throws InputError for a row that does not fit the header.
  bool Next();
  // The lines passed over that hold a remark or a total.
  [[nodiscard]] const std::vector<int64_t>& remarks() const { return remarks_; }
  [[nodiscard]] int64_t line() const { return rows_.line(); }

  // Of the current row. Empty if there is no such column.
  [[nodiscard]] std::string_view Cell(CsvColumn column) const {
    return column ? rows_.cells()[column.index] : std::string_view();
  }
  [[nodiscard]] char decimal_mark() const { return decimal_mark_; }
  // Nothing if it is missing. Throws InputError if it is there and is no number.
  [[nodiscard]] std::optional<double> Number(CsvColumn column) const;
  [[nodiscard]] std::optional<double> Microseconds(CsvColumn column) const;
  // A count or an identifier; `fallback` if it is anything else.
  [[nodiscard]] int32_t IndexOr(CsvColumn column, int32_t fallback) const;

  [[noreturn]] void Fail(CsvColumn column, std::string_view problem) const;

 private:
  CsvTable(CsvRows rows, CsvHeader header, CsvColumn key, char decimal_mark);
  [[nodiscard]] bool IsRemark() const;

  CsvRows rows_;
  CsvHeader header_;
  CsvColumn key_;
  char decimal_mark_;
  std::vector<int64_t> remarks_;
};

}  // namespace tilebench
