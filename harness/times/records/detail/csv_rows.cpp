#include "tilebench/times/records/detail/csv_rows.h"

#include <fmt/core.h>

#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {

CsvRows::CsvRows(TextReader text, char delimiter, size_t offset, int64_t first_line)
    : text_(std::move(text)),
      delimiter_(delimiter),
      buffer_(text_.Next()),
      position_(offset),
      line_(first_line),
      next_line_(first_line) {}

void CsvRows::Fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: line {}: {}", text_.origin(), line_, problem));
}

bool CsvRows::Next() {
  line_ = next_line_;
  while (!SplitRow()) {
    if (text_.Peek().empty()) {
      if (position_ == buffer_.size()) return false;
      if (buffer_.ends_with('\n')) Fail("a quote is never closed; is the file cut short?");
      buffer_ += '\n';
      continue;
    }
    if (buffer_.size() - position_ > kMaxCsvRowBytes) {
      Fail(fmt::format("the row is longer than {}; is a quote left open?",
                       FormatBytes(kMaxCsvRowBytes)));
    }
    buffer_.erase(0, std::exchange(position_, 0));
    buffer_ += text_.Next();
  }
  next_line_ += 1 + quoted_newlines_;
  return true;
}

// Takes the text after an opening quote, and returns the place after the closing one.
const char* CsvRows::TakeQuotedCell(const char* begin, const char* end) {
  const size_t first = unquoted_.size();
  const char* at = begin;
  while (at != end) {
    const char c = *at++;
    if (c == '"') {
      if (at == end || *at != '"') break;
      ++at;
    }
    quoted_newlines_ += c == '\n';
    unquoted_.push_back(c);
  }
  cells_.push_back(TrimBlanks(std::string_view(unquoted_).substr(first)));
  return at;
}

// False, and nothing consumed, if the buffer ends before the row is known to.
bool CsvRows::SplitRow() {
  cells_.clear();
  unquoted_.clear();
  unquoted_.reserve(buffer_.size());
  quoted_newlines_ = 0;
  const char delimiter = delimiter_;
  const char* const end = buffer_.data() + buffer_.size();
  for (const char* at = buffer_.data() + position_;; ++at) {
    while (*at == ' ') ++at;
    const bool quoted = *at == '"';
    if (quoted) at = TakeQuotedCell(at + 1, end);
    const char* const begin = at;
    // The string's terminator stops this scan; the text itself holds no zero byte.
    while (*at != delimiter && (static_cast<uint8_t>(*at) > '\r' || *at == '\t')) ++at;
    while (at != end && *at != delimiter && *at != '\n' && *at != '\r') ++at;
    if (at == end) return false;
    const std::string_view bare = TrimBlanks({begin, at});
    if (!quoted) {
      cells_.push_back(bare);
    } else if (!bare.empty()) {
      Fail(fmt::format("cell {} goes on after its closing quote; is a quote missing?",
                       cells_.size()));
    }
    if (*at == delimiter) continue;
    if (*at == '\r' && at + 1 == end) return false;
    position_ = at - buffer_.data() + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
    return true;
  }
}

}  // namespace tilebench
