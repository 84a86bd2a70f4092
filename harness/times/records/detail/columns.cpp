#include "tilebench/times/records/detail/columns.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace tilebench {
namespace {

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

}  // namespace tilebench
