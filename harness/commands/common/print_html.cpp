#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"

namespace tilebench::cli {
namespace {

// Every page has it, and is known by it.
constexpr const char* kTitleStart = "<title>tilebench: ";
// A profile may have a hundred thousand kernels, and a browser labours under as many rows.
constexpr size_t kMostTableRows = 5000;
// Of a table's rows, or of a section's blocks. The rest are folded away.
constexpr size_t kOpenRows = 15;

constexpr const char* kStyleSheet = R"css(
:root { --ink: #1c2430; --faint: #5d6878; --rule: #e1e5eb; --tone: #47566b; --wash: #eef1f5 }
.good { --tone: #17744a; --wash: #e4f4ea }
.doubtful { --tone: #8a5a00; --wash: #fdf2d8 }
.bad { --tone: #b3261e; --wash: #fcebe9 }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1180px; padding: 24px 20px 60px; color: var(--ink);
       background: #f7f8fa; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header, section { background: #fff; border: 1px solid var(--rule); border-radius: 8px;
                  padding: 18px 22px; margin-bottom: 16px }
header { border-left: 6px solid var(--tone) }
h1 { margin: 0; font-size: 26px; color: var(--tone) }
h2 { margin: 0 0 8px; font-size: 18px }
h3 { margin: 12px 0 4px; font-size: 14px }
p { margin: 6px 0 }
.note { display: list-item; margin: 2px 0 2px 18px }
:is(p, h3):is(.good, .doubtful, .bad) { color: var(--tone) }
.tiles { display: flex; flex-wrap: wrap; gap: 10px; margin: 12px 0 }
.tiles div { min-width: 110px; padding: 7px 14px; border-radius: 6px; background: var(--wash);
             color: var(--tone) }
.tiles .plain { --tone: #47566b; --wash: #eef1f5 }
.tiles b { display: block; font-size: 21px; line-height: 1.25 }
.facts { color: var(--faint); font-size: 12px }
.facts span { margin-right: 16px }
nav { margin: 0 4px 14px }
nav a { margin-right: 18px; color: #2360a5; text-decoration: none; white-space: nowrap;
        display: inline-block }
.figures { display: grid; gap: 14px 24px;
           grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)) }
figure { margin: 6px 0 }
figure.wide { grid-column: 1 / -1 }
figure img { width: 100%; display: block }
figcaption { color: var(--faint); font-size: 13px }
figcaption b { color: var(--ink); font-size: 14px; display: block }
.table { overflow-x: auto; margin-top: 8px }
table { width: 100%; border-collapse: collapse; font-size: 13px }
th, td { padding: 5px 18px 5px 0; text-align: left; vertical-align: top;
         border-bottom: 1px solid var(--rule); overflow-wrap: break-word }
th { color: var(--faint); font-weight: 600; white-space: nowrap }
td:first-child { overflow-wrap: anywhere; min-width: 220px; max-width: 420px }
th:last-child, td:last-child { padding-right: 0 }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.badge { padding: 1px 8px; border-radius: 9px; background: var(--wash); color: var(--tone);
         font-weight: 600; white-space: nowrap }
.labelled td { padding-block: 1px; border: 0; font-family: monospace; white-space: pre-wrap }
.labelled td:first-child { width: 90px; min-width: 0; color: var(--faint); white-space: nowrap }
.labelled .badge { white-space: normal }
.code { display: flex; gap: 8px; align-items: baseline; margin: 0; white-space: nowrap }
code { display: block; white-space: pre-wrap; margin-top: 4px; padding: 4px 8px; border-radius: 4px;
       background: #f2f4f7; font-size: 12px; overflow-wrap: anywhere; user-select: all }
summary { margin-top: 8px; color: #2360a5; cursor: pointer }
)css";

std::string_view ClassOf(Tone tone) {
  constexpr std::string_view kClasses[] = {"plain", "good", "bad", "doubtful", "plain"};
  return kClasses[static_cast<int>(tone)];
}

std::string Element(std::string_view tag, std::string_view classes, std::string_view text) {
  return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, classes, MarkupText(text));
}

std::string Folded(size_t count, const std::string& html) {
  return fmt::format("<details><summary>{} more</summary>{}</details>\n", count, html);
}

std::string CellHtml(const Cell& cell, const Table::Column& column) {
  const bool badge = cell.tone != Tone::kPlain && !column.wide;
  std::string html = badge ? Element("span", fmt::format("badge {}", ClassOf(cell.tone)), cell.text)
                           : MarkupText(cell.text);
  if (!cell.reproduce.empty()) html += "<code>" + MarkupText(cell.reproduce) + "</code>";
  return fmt::format("<td{}>{}</td>", column.numbers ? R"( class="number")" : "", html);
}

std::string RowsHtml(const Table& table, std::span<const std::vector<Cell>> rows) {
  std::string html = R"(<div class="table labelled"><table>)";
  if (table.has_headings()) {
    html = R"(<div class="table"><table><tr>)";
    for (const Table::Column& column : table.columns) {
      html += Element("th", column.numbers ? "number" : "", column.heading);
    }
    html += "</tr>";
  }
  for (const std::vector<Cell>& row : rows) {
    html += "\n<tr>";
    for (size_t i = 0; i < row.size(); ++i) html += CellHtml(row[i], table.columns[i]);
    html += "</tr>";
  }
  return html + "</table></div>\n";
}

struct HtmlPrinter {
  std::span<const std::string> images;  // of the figures still to come, or none

  std::string operator()(const Heading& heading) const {
    return Element("h3", ClassOf(heading.tone), heading.text);
  }
  std::string operator()(const Paragraph& text) const {
    return Element("p", ClassOf(text.tone), text.text);
  }
  std::string operator()(const Note& note) const {
    return Element("p", fmt::format("note {}", ClassOf(note.tone)), note.text);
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
    std::string html = fmt::format(R"(<h1>{}</h1><p>{}</p><div class="tiles">)",
                                   MarkupText(conclusion.headline), MarkupText(conclusion.line));
    for (const auto& [value, label, tone] : conclusion.tiles) {
      html += fmt::format(R"(<div class="{}"><b>{}</b>{}</div>)", ClassOf(tone), MarkupText(value),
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

  std::string operator()(const Figure& figure) {
    if (images.empty()) return "";
    const std::string& image = images.front();
    images = images.subspan(1);
    return fmt::format(
        R"(<figure{0}><figcaption><b>{1}</b>{2}</figcaption><img alt="{1}" src="{3}"></figure>)",
        figure.wide ? R"( class="wide")" : "", MarkupText(figure.title), MarkupText(figure.caption),
        MarkupText(image));
  }

  // The figures come first, in one grid.
  std::string Section(const std::vector<const Block*>& blocks) {
    std::string figures;
    std::vector<std::string> others;
    for (const Block* block : blocks) {
      std::string html = std::visit(*this, block->content);
      if (std::holds_alternative<Figure>(block->content)) {
        figures += html;
      } else if (!html.empty()) {
        others.push_back(std::move(html));
      }
    }
    std::string open = figures.empty() ? "" : R"(<div class="figures">)" + figures + "</div>\n";
    std::string rest;
    for (size_t i = 0; i < others.size(); ++i) (i < kOpenRows ? open : rest) += others[i] + '\n';
    return rest.empty() ? open : open + Folded(others.size() - kOpenRows, rest);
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
  page.html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}{}</title>
<style>{}</style></head><body>
<header class="{}">{}</header>
<nav>{}</nav>
{}</body></html>
)",
                          kTitleStart, MarkupText(conclusion.headline), kStyleSheet,
                          ClassOf(conclusion.tone), opening, links, body);
  return page;
}

bool IsHtmlPage(std::string_view text) { return text.find(kTitleStart) != std::string_view::npos; }

}  // namespace tilebench::cli
