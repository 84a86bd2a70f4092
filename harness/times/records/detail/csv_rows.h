#pragma once

#include <cstdint>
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

}  // namespace tilebench
