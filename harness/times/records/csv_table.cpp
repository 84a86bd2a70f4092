#include "tilebench/times/records/csv_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/times/records/detail/numbers.h"

namespace tilebench {
namespace {

constexpr int kMaxLinesBeforeHeader = 100;
constexpr size_t kMaxQuotedBytes = 120;

std::string QuotedStart(std::string_view text) {
  return fmt::format("'{}'", Excerpt(text, kMaxQuotedBytes));
}

std::optional<CsvHeader> SplitHeader(std::string_view line, char delimiter) {
  try {
    CsvRows rows(TextReader::OfText(std::string(line)), delimiter);
    if (rows.Next()) return CsvHeader(rows.cells());
  } catch (const InputError&) {  // A title may hold a stray quote.
  }
  return std::nullopt;
}

// The first cell of the key column that can only be read one way settles it. Failing that, a
// semicolon as the delimiter or a cell such as "0,5" speaks for a comma. 0 if "1,234" could mean
// either.
char FindDecimalMark(std::string_view sample, char delimiter, CsvColumn key) {
  bool key_has_comma = false;
  bool key_has_point = false;
  bool other_has_comma = false;
  try {
    for (CsvRows rows(TextReader::OfText(std::string(sample)), delimiter); rows.Next();) {
      if (std::ssize(rows.cells()) <= key.index) continue;
      const std::string_view cell = rows.cells()[key.index];
      if (!ParseCellNumber(cell, '.')) continue;
      if (const char mark = EvidentDecimalMark(cell)) return mark;
      key_has_comma |= cell.find(',') != std::string_view::npos;
      key_has_point |= cell.find('.') != std::string_view::npos;
      other_has_comma |= std::ranges::any_of(
          rows.cells(), [](std::string_view other) { return other.starts_with("0,"); });
    }
  } catch (const InputError&) {  // The sample may end inside a row. Real faults show again later.
  }
  if (key_has_comma) return delimiter == ';' || other_has_comma ? ',' : '\0';
  return other_has_comma && !key_has_point && delimiter != ',' ? ',' : '.';
}

std::string LowerAlphanumerics(std::string_view text) {
  std::string kept;
  for (const unsigned char c : text) {
    if (c < 0x80 && std::isalnum(c)) kept += static_cast<char>(std::tolower(c));
  }
  return kept;
}

size_t UnitOffset(std::string_view heading) {
  return std::min({heading.find_first_of("(["), heading.find("\uFF08"), heading.size()});
}

void ReadUnit(std::string_view heading, CsvColumn& column) {
  const std::string_view suffix = heading.substr(UnitOffset(heading));
  const bool micro = suffix.find("\u00B5") != std::string_view::npos ||
                     suffix.find("\u03BC") != std::string_view::npos;
  const std::string unit = micro ? "us" : LowerAlphanumerics(suffix);
  for (const auto& [name, exponent] : {std::pair{"ns", 0}, {"us", 3}, {"ms", 6}, {"s", 9}}) {
    if (unit != name) continue;
    column.unit_exponent = exponent;
    column.has_unit = true;
  }
}

}  // namespace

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

std::string CsvHeader::Key(std::string_view heading) {
  return LowerAlphanumerics(heading.substr(0, UnitOffset(heading)));
}

CsvHeader::CsvHeader(const std::vector<std::string_view>& cells)
    : headings_(cells.begin(), cells.end()) {
  while (!headings_.empty() && headings_.back().empty()) headings_.pop_back();
  for (const std::string& heading : headings_) keys_.push_back(Key(heading));
}

CsvColumn CsvHeader::Find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const std::string key = Key(name);
    auto found = std::ranges::find(keys_, key);
    const bool suffixed = found == keys_.end();  // as in duration_us
    if (suffixed) found = std::ranges::find(keys_, key + "us");
    if (found == keys_.end()) continue;
    CsvColumn column{.index = static_cast<int>(found - keys_.begin()), .has_unit = suffixed};
    ReadUnit(heading(column), column);
    return column;
  }
  return {};
}

int CsvHeader::Count(std::string_view name) const {
  return static_cast<int>(std::ranges::count(keys_, Key(name)));
}

CsvTable CsvTable::Open(TextReader text, KeyColumn key_column, std::string_view wanted,
                        std::string_view rows) {
  const std::string_view head = text.Peek();
  std::string_view first_line;
  size_t offset = 0;
  for (int line = 1; line <= kMaxLinesBeforeHeader && offset < head.size(); ++line) {
    const size_t end = std::min(head.find_first_of("\r\n", offset), head.size());
    const std::string_view candidate = head.substr(offset, end - offset);
    offset = std::min(end + (head.substr(end).starts_with("\r\n") ? 2 : 1), head.size());
    if (first_line.empty()) first_line = TrimBlanks(candidate);
    for (const char delimiter : {',', ';', '\t', '|'}) {
      std::optional<CsvHeader> header = SplitHeader(candidate, delimiter);
      const CsvColumn key = header ? key_column(*header) : CsvColumn();
      if (!key) continue;
      if (header->Count(header->heading(key)) > 1) {
        throw InputError(fmt::format("{}: line {}: two columns are named {}; remove one",
                                     text.origin(), line, QuotedStart(header->heading(key))));
      }
      std::string_view sample = head.substr(offset);
      if (!text.PeekIsLast()) sample = sample.substr(0, sample.find_last_of("\r\n"));
      const char mark = FindDecimalMark(sample, delimiter, key);
      return {CsvRows(std::move(text), delimiter, offset, line + 1), *std::move(header), key, mark};
    }
  }
  if (first_line.empty()) {
    throw InputError(fmt::format("{}: no {}: the file is empty", text.origin(), rows));
  }
  throw InputError(fmt::format("{}: found no header with {}; the file begins {}", text.origin(),
                               wanted, QuotedStart(first_line)));
}

CsvTable::CsvTable(CsvRows rows, CsvHeader header, CsvColumn key, char decimal_mark)
    : rows_(std::move(rows)), header_(std::move(header)), key_(key), decimal_mark_(decimal_mark) {}

// A lone piece of text, or a row of sums.
bool CsvTable::IsRemark() const {
  const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
  const auto& cells = rows_.cells();
  const auto first = std::ranges::find_if(cells, is_filled);
  if (first->front() >= '0' && first->front() <= '9') return false;
  for (const std::string_view label : {"Total", "TOTAL", "total", "Grand Total", "合计", "总计"}) {
    if (*first == label) return true;
  }
  return first->starts_with("# ") ||
         (header_.width() > 2 && std::none_of(first + 1, cells.end(), is_filled));
}

bool CsvTable::Next() {
  while (rows_.Next()) {
    const auto& cells = rows_.cells();
    size_t filled = cells.size();
    while (filled > 0 && cells[filled - 1].empty()) --filled;
    if (filled == 0) continue;
    if (IsRemark()) {
      remarks_.push_back(line());
    } else if (cells.size() < header_.width() || filled > header_.width()) {
      rows_.Fail(fmt::format(
          "the row has {} cells and the header {}; {}", cells.size(), header_.width(),
          cells.size() < header_.width() ? "is the file cut short?"
                                         : "does a shape or a decimal comma lack its quotes?"));
    } else if (Cell(key_) != header_.heading(key_)) {
      return true;
    }
  }
  return false;
}

std::optional<double> CsvTable::Number(CsvColumn column) const {
  const std::string_view cell = Cell(column);
  if (IsMissingCell(cell)) return std::nullopt;
  if (const std::optional<double> value = ParseCellNumber(cell, decimal_mark_)) return value;
  Fail(column, ParseCellNumber(cell, '.')
                   ? "which may hold a decimal mark or a thousands separator; save the file with "
                     "decimal points and no separators"
                   : "which is not a number; write N/A if it is missing");
}

std::optional<double> CsvTable::Microseconds(CsvColumn column) const {
  std::optional<double> value = Number(column);
  const int exponent = column.unit_exponent - kMicrosecondExponent;
  if (value && exponent != 0) *value *= std::pow(10.0, exponent);
  return value;
}

int32_t CsvTable::IndexOr(CsvColumn column, int32_t fallback) const {
  const std::string_view cell = Cell(column);
  if (IsMissingCell(cell)) return fallback;
  int32_t index = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), index);
  if (error == std::errc() && end == cell.end()) return index < 0 ? fallback : index;
  const double value = ParseCellNumber(cell, decimal_mark_ == ',' ? ',' : '.').value_or(-1);
  const bool whole = value >= 0 && value <= INT32_MAX && value == std::trunc(value);
  return whole ? static_cast<int32_t>(value) : fallback;
}

void CsvTable::Fail(CsvColumn column, std::string_view problem) const {
  rows_.Fail(fmt::format("{} is {}, {}", Printable(header_.heading(column)),
                         QuotedStart(Cell(column)), problem));
}

}  // namespace tilebench
