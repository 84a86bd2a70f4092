#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"

namespace tilebench::cli {
namespace {

std::string MarkdownSpan(const std::string& text, Tone tone) {
  const bool bold = !text.empty() && (tone == Tone::kBad || tone == Tone::kHeading);
  return bold ? "**" + MarkdownText(text) + "**" : MarkdownText(text);
}

// At the start of a line, spaces would also begin code, and "-", "+" or "1." a list.
std::string MarkdownLine(const std::string& text, Tone tone = Tone::kPlain) {
  std::string line =
      MarkdownSpan(text.substr(std::min(text.find_first_not_of(' '), text.size())), tone);
  const size_t mark = line.find_first_not_of("0123456789");
  const std::string_view list_marks = mark == 0 ? "-+" : ".)";
  if (mark != std::string::npos && list_marks.find(line[mark]) != std::string::npos) {
    line.insert(mark, "\\");
  }
  return line + '\n';
}

// Each gives a list's item, which starts with "- ", or a block that needs empty lines around it.
struct MarkdownPrinter {
  std::string operator()(const Heading& heading) const {
    return MarkdownLine(heading.text, Tone::kHeading);
  }
  std::string operator()(const Paragraph& text) const { return MarkdownLine(text.text, text.tone); }
  std::string operator()(const Note& note) const {
    return "- " + MarkdownLine(note.text, note.tone);
  }
  std::string operator()(const Warning& warning) const { return "- " + MarkdownLine(warning.text); }
  std::string operator()(const Gap&) const { return ""; }
  std::string operator()(const Figure& figure) const { return (*this)(figure.as_text); }
  std::string operator()(const SourceListing& listing) const { return (*this)(listing.AsTable()); }

  std::string operator()(const Code& code) const {
    std::string fence = "`";
    while (code.text.find(fence) != std::string::npos) fence += '`';
    return fmt::format("- {0} {1} {2} {1}\n", MarkdownText(code.label), fence,
                       Printable(code.text));
  }

  std::string operator()(const Conclusion& conclusion) const {
    std::string text = "### " + MarkdownText(conclusion.headline) + '\n';
    if (!conclusion.line.empty()) text += '\n' + MarkdownLine(conclusion.line);
    std::string facts;
    for (const auto& [name, value] : conclusion.facts) {
      if (!value.empty()) facts += fmt::format("{}{}: {}", facts.empty() ? "" : "; ", name, value);
    }
    return facts.empty() ? text : text + '\n' + MarkdownLine(facts);
  }

  std::string operator()(const Table& table) const {
    if (table.empty()) return "";
    std::string text = "|";
    std::string rule = "|";
    for (const Table::Column& column : table.columns) {
      text += ' ' + MarkdownText(column.heading) + " |";
      rule += column.numbers ? "--:|" : "---|";
    }
    text += '\n' + rule + '\n';
    for (const std::vector<Cell>& row : table.rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        text +=
            "| " + MarkdownSpan(row[i].text, table.columns[i].wide ? Tone::kPlain : row[i].tone);
        if (!row[i].reproduce.empty()) text += "; reproduce: " + MarkdownText(row[i].reproduce);
        text += ' ';
      }
      text += "|\n";
    }
    return table.footer.empty() ? text : text + '\n' + MarkdownLine(table.footer);
  }
};

}  // namespace

std::string FormatMarkdown(const Document& document) {
  const Conclusion* conclusion = document.conclusion();
  std::string text = conclusion == nullptr ? "" : MarkdownPrinter()(*conclusion);
  for (const std::vector<const Block*>& section : document.Sections()) {
    std::string body;
    bool in_list = false;
    for (const Block* block : section) {
      const std::string printed = std::visit(MarkdownPrinter(), block->content);
      if (printed.empty()) continue;
      const bool is_item = printed.starts_with("- ");
      body += is_item && in_list ? printed : '\n' + printed;
      in_list = is_item;
    }
    if (!body.empty() && !section[0]->section.empty()) {
      text += "\n#### " + MarkdownText(section[0]->section) + '\n';
    }
    text += body;
  }
  return text;
}

}  // namespace tilebench::cli
