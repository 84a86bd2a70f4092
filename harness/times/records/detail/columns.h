#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace tilebench
