#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/page_style.h"
#include "tilebench/commands/common/printers.h"

namespace tilebench::cli {
namespace {

// Every page has it, and is known by it.
constexpr const char* kTitleStart = "<title>tilebench: ";
// A profile may have a hundred thousand kernels, and a browser labours under as many rows.
constexpr size_t kMostTableRows = 5000;
// Of a table's rows, or of a section's blocks. The rest are folded away.
constexpr size_t kOpenRows = 15;
// A section is folded at a heading, so that no case is cut in two, unless that takes this many.
constexpr size_t kMostOpenBlocks = 40;

std::string Element(std::string_view tag, std::string_view classes, std::string_view text) {
  return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, classes, MarkupText(text));
}

std::string Folded(size_t count, const std::string& html) {
  return fmt::format("<details><summary>{} more</summary>{}</details>\n", count, html);
}

std::string CellHtml(const Cell& cell, const Table::Column& column, bool is_labelled) {
  const bool badge = cell.tone != Tone::kPlain && !column.wide;
  std::string html = badge ? Element("span", fmt::format("badge {}", StyleOf(cell.tone)), cell.text)
                           : MarkupText(cell.text);
  if (!cell.reproduce.empty()) html += "<code>" + MarkupText(cell.reproduce) + "</code>";
  constexpr size_t kProseBytes = 60;   // a narrow screen must not squeeze so long a text
  constexpr size_t kPhraseBytes = 28;  // nor a wide one break so short a one
  std::string attributes;
  if (column.numbers) {
    attributes = R"( class="number")";
  } else if (cell.text.size() > kProseBytes && !column.heading.empty()) {
    attributes = R"( class="prose")";
  } else if (cell.text.size() <= kPhraseBytes && is_labelled) {
    attributes = R"( class="phrase")";
  }
  if (is_labelled) attributes += fmt::format(R"( data-label="{}")", MarkupText(column.heading));
  return fmt::format("<td{}>{}</td>", attributes, html);
}

std::string RowsHtml(const Table& table, std::span<const std::vector<Cell>> rows) {
  // A phone shows each row of such a table as a card, whose title is the first cell.
  constexpr size_t kLeastCardColumns = 5;
  const bool has_cards = table.has_headings() && table.columns.size() >= kLeastCardColumns;
  std::string html = R"(<div class="table labelled"><table>)";
  if (table.has_headings()) {
    html = fmt::format(R"(<div class="table{}"><table><tr>)", has_cards ? " cards" : "");
    for (const Table::Column& column : table.columns) {
      html += Element("th", column.numbers ? "number" : "", column.heading);
    }
    html += "</tr>";
  }
  for (const std::vector<Cell>& row : rows) {
    html += "\n<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      html += CellHtml(row[i], table.columns[i], has_cards && i > 0);
    }
    html += "</tr>";
  }
  return html + "</table></div>\n";
}

std::string SideHtml(const SourceListing::Line& line, const std::string& number) {
  return fmt::format(
      R"(<div class="side{}"><span class="busy" style="--share:{:.0f}%">{}</span>{}{}{}{}</div>)",
      number.empty() ? " absent" : "", 100 * line.share, MarkupText(line.busy),
      Element("span", "stall", line.stall), Element("span", "pipe", line.pipe),
      Element("span", "line", number), Element("span", "text", line.text));
}

std::string SourceRowsHtml(std::span<const SourceListing::Row> rows) {
  std::string html;
  for (const SourceListing::Row& row : rows) {
    html +=
        fmt::format(R"(<div class="row {}{}">)", StyleOf(row.tone), row.edited() ? " edited" : "");
    for (const SourceListing::Line& line : row.lines) {
      html += SideHtml(line, line.number == 0 ? "" : std::to_string(line.number));
    }
    html += "</div>\n";
    for (const Cell& remark : row.remarks) {
      html += Element("div", fmt::format("remark {}", StyleOf(remark.tone)), "↑ " + remark.text);
    }
  }
  return html;
}

struct HtmlPrinter {
  std::span<const std::string> images;  // of the figures still to come, or none

  std::string operator()(const Heading& heading) const {
    return Element("h3", StyleOf(heading.tone), heading.text);
  }
  std::string operator()(const Paragraph& text) const {
    return Element("p", StyleOf(text.tone), text.text);
  }
  std::string operator()(const Note& note) const {
    return Element("p", fmt::format("note {}", StyleOf(note.tone)), note.text);
  }
  std::string operator()(const Warning& warning) const {
    return Element("p", "note doubtful", warning.text);
  }
  std::string operator()(const Code& code) const {
    return fmt::format(R"(<p class="code">{} <code>{}</code></p>)", MarkupText(code.label),
                       MarkupText(code.text));
  }
  std::string operator()(const Gap&) const { return ""; }

  std::string operator()(const Conclusion& conclusion) const {
    std::string counts;  // a line that only repeats the tiles is left out
    for (const auto& [value, label, tone] : conclusion.tiles) {
      counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", value, label);
    }
    std::string html =
        fmt::format(R"(<h1>{}</h1><p>{}</p><div class="tiles">)", MarkupText(conclusion.headline),
                    conclusion.line == counts ? "" : MarkupText(conclusion.line));
    for (const auto& [value, label, tone] : conclusion.tiles) {
      html += fmt::format(R"(<div class="{}"><b>{}</b>{}</div>)", StyleOf(tone), MarkupText(value),
                          MarkupText(label));
    }
    html += "</div>\n<p class=\"facts\">";
    for (const auto& [name, value] : conclusion.facts) {
      if (value.empty()) continue;
      html += fmt::format("<span><b>{}</b> {}</span> ", MarkupText(name), MarkupText(value));
    }
    return html + "</p>\n";
  }

  std::string operator()(const Table& table) const {
    if (table.empty()) return "";
    const auto rows = std::span(table.rows).first(std::min(table.rows.size(), kMostTableRows));
    const size_t open = table.has_headings() ? std::min(rows.size(), kOpenRows) : rows.size();
    std::string html = RowsHtml(table, rows.first(open));
    if (open < rows.size()) html += Folded(rows.size() - open, RowsHtml(table, rows.subspan(open)));
    if (const size_t others = table.rows.size() - rows.size(); others > 0) {
      html += fmt::format("<p>{} further rows are in the JSON only.</p>", others);
    }
    return table.footer.empty() ? html : html + Element("p", "plain", table.footer);
  }

  // Versions with one text share it, and have only their times side by side.
  std::string operator()(const SourceListing& listing) const {
    constexpr size_t kMostFoldedLines = 500;
    const bool alike = std::ranges::none_of(listing.rows, &SourceListing::Row::edited);
    std::string html = fmt::format(R"(<div class="listing {}"><div class="row head">)",
                                   alike ? "alike" : "unlike");
    for (size_t i = 0; i < listing.versions.size(); ++i) {
      html += SideHtml({.text = alike ? listing.file : OfArm(listing.file, listing.versions[i]),
                        .busy = listing.Heading(i, "busy us"),
                        .stall = "stall us",
                        .pipe = "pipe"},
                       "line");
    }
    html += "</div>\n";
    for (auto begin = listing.rows.begin(); begin != listing.rows.end();) {
      const auto end =
          std::ranges::find(begin, listing.rows.end(), !begin->open, &SourceListing::Row::open);
      const std::span<const SourceListing::Row> rows(begin, end);
      if (begin->open || rows.size() == 1) {
        html += SourceRowsHtml(rows);
      } else {
        html += Folded(rows.size(), rows.size() <= kMostFoldedLines
                                        ? SourceRowsHtml(rows)
                                        : "These lines are in the JSON only.");
      }
      begin = end;
    }
    return html + "</div>\n";
  }

  std::string operator()(const Figure& figure) {
    if (images.empty()) return (*this)(figure.as_text);
    const std::string& image = images.front();
    images = images.subspan(1);
    return fmt::format(
        R"(<figure{0}><figcaption><b>{1}</b>{2}</figcaption><div><img alt="{1}" src="{3}"></div></figure>)",
        figure.wide ? R"( class="wide")" : "", MarkupText(figure.title), MarkupText(figure.caption),
        MarkupText(image));
  }

  // Figures that follow each other share a grid.
  std::string Section(const std::vector<const Block*>& blocks) {
    std::vector<std::string> parts;
    size_t open = kMostOpenBlocks;
    bool in_grid = false;
    for (const Block* block : blocks) {
      const bool is_figure = std::holds_alternative<Figure>(block->content) && !images.empty();
      std::string html = std::visit(*this, block->content);
      if (html.empty()) continue;
      if (parts.size() >= kOpenRows && std::holds_alternative<Heading>(block->content)) {
        open = std::min(open, parts.size());
      }
      if (is_figure) {
        if (!in_grid) parts.emplace_back(R"(<div class="figures"></div>)");
        parts.back().insert(parts.back().rfind("</div>"), html);
      } else {
        parts.push_back(block->indent > 2 ? R"(<div class="indented">)" + html + "</div>" : html);
      }
      in_grid = is_figure;
    }
    std::string shown;
    std::string rest;
    for (size_t i = 0; i < parts.size(); ++i) (i < open ? shown : rest) += parts[i] + '\n';
    return rest.empty() ? shown : shown + Folded(parts.size() - open, rest);
  }
};

}  // namespace

std::string MarkupText(std::string_view text) {
  const std::string printable = Printable(text);
  std::string escaped;
  for (std::string_view rest = printable; !rest.empty();) {
    const auto [bytes, code] = FirstCharacter(rest);
    constexpr std::string_view kEntities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    if (const size_t mark = std::string_view("<>&\"'").find(rest[0]); mark != std::string::npos) {
      escaped += kEntities[mark];
    } else if (code == Character::kStrayByte || code == 0xFFFE || code == 0xFFFF) {  // not XML
      for (const uint8_t byte : bytes) escaped += fmt::format("\\x{:02x}", byte);
    } else {
      escaped += bytes;
    }
    rest.remove_prefix(bytes.size());
  }
  return escaped;
}

HtmlPage FormatHtml(const Document& document, bool figures) {
  const std::vector<std::vector<const Block*>> sections = document.Sections();
  std::vector<const Figure*> wanted;
  for (const std::vector<const Block*>& section : sections) {
    for (const Block* block : section) {
      const auto* figure = std::get_if<Figure>(&block->content);
      if (figures && figure != nullptr) wanted.push_back(figure);
    }
  }
  const Drawings drawings = Draw(wanted);
  HtmlPage page = {.figures = std::ssize(drawings.images)};
  HtmlPrinter print = {drawings.images};

  const Conclusion conclusion = document.conclusion() ? *document.conclusion() : Conclusion();
  std::string opening = print(conclusion) + print.Section(sections[0]);
  if (!drawings.problem.empty()) {
    page.warnings.push_back(drawings.problem);
    opening += print(Warning{drawings.problem});
  }
  std::string links;
  std::string body;
  for (size_t i = 1; i < sections.size(); ++i) {
    const std::string html = print.Section(sections[i]);
    if (html.empty()) continue;
    const std::string title = MarkupText(sections[i][0]->section);
    links += fmt::format(R"(<a href="#s{}">{}</a>)", i, title);
    body += fmt::format("<section id=\"s{}\"><h2>{}</h2>\n{}</section>\n", i, title, html);
  }
  page.html =
      fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}{}</title>
<style>{}</style></head><body>
<header class="{}">{}</header>
<nav>{}</nav>
{}</body></html>
)",
                  kTitleStart, MarkupText(conclusion.headline), kPageStyle,
                  StyleOf(conclusion.tone), opening, sections.size() > 2 ? links : "", body);
  return page;
}

bool IsHtmlPage(std::string_view text) { return text.find(kTitleStart) != std::string_view::npos; }

}  // namespace tilebench::cli
