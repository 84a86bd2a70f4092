#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/text_reader.h"

namespace tilebench {

constexpr size_t kMaxCsvRowBytes = 1 << 20;

// The rows of a CSV text (RFC 4180, with any line ending), read a chunk at a time.
class CsvRows {
 public:
  // Starts `offset` bytes into the first chunk, which is at the start of line `first_line`.
  CsvRows(TextReader text, char delimiter, size_t offset = 0, int64_t first_line = 1);

  // False at the end. Throws InputError for a quote left open, or a row past kMaxCsvRowBytes.
  bool Next();
  // Unquoted and trimmed. They last until the next call of Next.
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  [[nodiscard]] int64_t line() const { return line_; }

  // Throws InputError, naming the file and the current row's line.
  [[noreturn]] void Fail(std::string_view problem) const;

 private:
  bool SplitRow();
  const char* TakeQuotedCell(const char* begin, const char* end);

  TextReader text_;
  char delimiter_;
  std::string buffer_;
  size_t position_;
  int64_t line_;
  int64_t next_line_;
  int64_t quoted_newlines_ = 0;
  std::vector<std::string_view> cells_;
  std::string unquoted_;  // never grows past its capacity while cells point into it
};

// Without spaces and tabs at either end.
inline std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  return text;
}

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

  // Throws InputError, saying that `wanted` is missing, if no header is found. `rows` is what the
  // table lists.
  static CsvTable Open(TextReader text, KeyColumn key_column, std::string_view wanted,
                       std::string_view rows = "kernels");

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
