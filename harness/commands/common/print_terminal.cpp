#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"

namespace tilebench::cli {
namespace {

// In terminal columns. fmt knows which characters are wide, and tells by how much it pads.
size_t DisplayWidth(const std::string& text) {
  const size_t room = 2 * text.size() + 1;
  return room + text.size() - fmt::formatted_size("{:<{}}", text, room);
}

struct TerminalPrinter {
  bool colour;
  int indent;

  std::string operator()(const Heading& heading) const { return Line(heading.text, heading.tone); }
  std::string operator()(const Paragraph& text) const { return Line(text.text, text.tone); }
  std::string operator()(const Note& note) const { return Line(note.text, note.tone); }
  std::string operator()(const Warning&) const { return ""; }
  std::string operator()(const Code& code) const { return Line(code.label + ' ' + code.text); }
  std::string operator()(const Gap&) const { return "\n"; }
  std::string operator()(const Figure& figure) const { return (*this)(figure.as_text); }
  std::string operator()(const SourceListing& listing) const { return (*this)(listing.AsTable()); }
  std::string operator()(const Conclusion& conclusion) const {
    return conclusion.line.empty() ? "" : Line(conclusion.line, conclusion.tone);
  }

  // Each column is as wide as its widest cell.
  std::string operator()(const Table& table) const {
    std::vector<std::vector<Cell>> rows;
    if (table.has_headings()) {
      rows.emplace_back();
      for (const Table::Column& one : table.columns) {
        rows[0].emplace_back(one.heading, Tone::kHeading);
      }
    }
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    std::vector<size_t> widths(table.columns.size());
    for (const std::vector<Cell>& row : rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        widths[i] = std::max(widths[i], DisplayWidth(Printable(row[i].on_terminal())));
      }
    }
    std::string text;
    for (const std::vector<Cell>& row : rows) text += Row(table, row, widths);
    if (!table.footer.empty()) text += Line(table.footer);
    return text + BadWideCells(table);
  }

  [[nodiscard]] std::string Row(const Table& table, const std::vector<Cell>& row,
                                const std::vector<size_t>& widths) const {
    std::string line;
    size_t gap = indent;  // spaces owed to the next cell that has any text
    for (size_t i = 0; i < row.size(); ++i) {
      const Table::Column& column = table.columns[i];
      if (column.wide) continue;
      const std::string text = Printable(row[i].on_terminal());
      const size_t padding = widths[i] - DisplayWidth(text);
      if (column.numbers) gap += padding;
      if (!text.empty()) line.append(std::exchange(gap, 0), ' ') += Coloured(text, row[i].tone);
      gap += 2 + (column.numbers ? 0 : padding);
    }
    return line + '\n';
  }

  [[nodiscard]] std::string BadWideCells(const Table& table) const {
    std::string text;
    for (const std::vector<Cell>& row : table.rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        if (!table.columns[i].wide || row[i].tone != Tone::kBad) continue;
        text += Line(row[0].text + ": " + row[i].text);
        if (!row[i].reproduce.empty()) text += Line("  reproduce: " + row[i].reproduce);
      }
    }
    return text.empty() ? "" : '\n' + text;
  }

  [[nodiscard]] std::string Line(std::string_view text, Tone tone = Tone::kPlain) const {
    return std::string(indent, ' ') + Coloured(Printable(text), tone) + '\n';
  }

  [[nodiscard]] std::string Coloured(const std::string& text, Tone tone) const {
    constexpr const char* kCodes[] = {"", "32", "1;31", "33", "1"};
    if (!colour || tone == Tone::kPlain) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<int>(tone)], text);
  }
};

}  // namespace

std::string FormatTerminal(const Document& document, bool colour) {
  std::string text;
  for (const Block& block : document.blocks()) {
    text += std::visit(TerminalPrinter{colour, block.indent}, block.content);
  }
  return text;
}

}  // namespace tilebench::cli
