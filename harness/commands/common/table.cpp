#include "tilebench/commands/common/table.h"

#include <fmt/core.h>

#include "tilebench/base/text.h"

namespace tilebench::cli {

std::string_view StyleOf(Tone tone) {
  constexpr std::string_view kStyles[] = {"plain", "good", "bad", "doubtful", "plain"};
  return kStyles[static_cast<int>(tone)];
}

Cell Abridged(std::string_view text, size_t width) {
  Cell cell = text;
  if (text.size() <= width) return cell;
  const size_t tail = StartOf(text, text.size() - width / 2 + 1).size();
  cell.narrow = fmt::format("{}..{}", StartOf(text, width / 2 - 1), text.substr(tail));
  return cell;
}

std::string OfArm(const std::string& text, const std::string& arm) {
  return arm.empty() ? text : fmt::format("{} ({})", text, arm);
}

Table::Table(const std::vector<std::string>& headings) {
  for (const std::string& heading : headings) {
    const bool wide = heading.starts_with('+');
    const bool numbers = heading.substr(wide).starts_with('>');
    columns.push_back({heading.substr(wide + numbers), numbers, wide});
  }
}

void Table::Add(std::vector<Cell> row) {
  row.resize(columns.size(), "");
  rows.push_back(std::move(row));
}

void Table::AddLines(const std::string& label, const std::vector<std::string>& lines) {
  for (size_t i = 0; i < lines.size(); ++i) Add({i == 0 ? label : "", lines[i]});
}

}  // namespace tilebench::cli
