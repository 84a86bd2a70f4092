#include "tilebench/commands/common/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "tilebench/base/text.h"

namespace tilebench::cli {
namespace {

// In terminal columns. fmt knows which characters are wide, and tells by how much it pads.
size_t DisplayWidth(const std::string& text) {
  const size_t room = 2 * text.size() + 1;
  return room + text.size() - fmt::formatted_size("{:<{}}", text, room);
}

}  // namespace

std::string Coloured(std::string_view text, Tone tone) {
  constexpr const char* kCodes[] = {"", "32", "1;31", "33", "1"};
  if (tone == Tone::kPlain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<int>(tone)], text);
}

std::string Abridged(std::string_view text, size_t width) {
  if (text.size() <= width) return std::string(text);
  const size_t tail = StartOf(text, text.size() - width / 2 + 1).size();
  return fmt::format("{}..{}", StartOf(text, width / 2 - 1), text.substr(tail));
}

Table::Table(const std::vector<std::string>& headings, int indent) : indent_(indent) {
  for (const std::string& heading : headings) {
    aligns_right_.push_back(heading.starts_with('>'));
    headings_.emplace_back(Printable(heading.substr(aligns_right_.back() ? 1 : 0)), Tone::kHeading);
  }
}

void Table::Add(std::vector<Cell> row) {
  row.resize(headings_.size(), "");
  for (Cell& cell : row) cell.text = Printable(cell.text);
  rows_.push_back(std::move(row));
}

std::string Table::Format(bool colour) const {
  std::vector<const std::vector<Cell>*> lines;
  if (std::ranges::any_of(headings_, [](const Cell& cell) { return !cell.text.empty(); })) {
    lines.push_back(&headings_);
  }
  for (const std::vector<Cell>& row : rows_) lines.push_back(&row);

  std::vector<size_t> widths(headings_.size());
  for (const std::vector<Cell>* line : lines) {
    for (size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], DisplayWidth((*line)[column].text));
    }
  }

  std::string text;
  for (const std::vector<Cell>* line : lines) {
    size_t gap = indent_;  // spaces owed to the next cell that has any text
    for (size_t column = 0; column < widths.size(); ++column) {
      const Cell& cell = (*line)[column];
      const size_t padding = widths[column] - DisplayWidth(cell.text);
      if (aligns_right_[column]) gap += padding;
      if (!cell.text.empty()) {
        text.append(std::exchange(gap, 0), ' ');
        text += Coloured(cell.text, colour ? cell.tone : Tone::kPlain);
      }
      gap += 2 + (aligns_right_[column] ? 0 : padding);
    }
    text += '\n';
  }
  return text;
}

}  // namespace tilebench::cli
