#include "tilebench/commands/report/detail/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "tilebench/commands/common/markup.h"
#include "tilebench/commands/report/detail/style.h"

namespace tilebench::report {
namespace {

// A profile may have a hundred thousand kernels, and a browser labours under as many rows.
constexpr size_t kMostTableRows = 5000;

std::string_view ClassOf(Tone tone) {
  constexpr std::string_view kClasses[] = {"", "plain", "good", "doubtful", "bad"};
  return kClasses[static_cast<int>(tone)];
}

std::string CellHtml(const Cell& cell) {
  std::string html = MarkupText(cell.text);
  if (cell.tone != Tone::kNext) {
    html = fmt::format(R"(<span class="badge {}">{}</span>)", ClassOf(cell.tone), html);
  }
  return cell.code.empty() ? html : fmt::format("{}<code>{}</code>", html, MarkupText(cell.code));
}

std::string RowsHtml(const std::vector<std::string>& headings,
                     std::span<const std::vector<Cell>> rows) {
  if (rows.empty()) return "";
  const auto is_number = [&](size_t column) { return headings[column].starts_with('>'); };
  const auto style = [&](size_t column) { return is_number(column) ? R"( class="number")" : ""; };
  std::string html = R"(<div class="table"><table><tr>)";
  for (size_t i = 0; i < headings.size(); ++i) {
    html += fmt::format("<th{}>{}</th>", style(i), MarkupText(headings[i].substr(is_number(i))));
  }
  for (const std::vector<Cell>& row : rows) {
    html += "</tr>\n<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      html += fmt::format("<td{}>{}</td>", style(i), CellHtml(row[i]));
    }
  }
  return html + "</tr></table></div>\n";
}

std::string TableHtml(const Table& table) {
  const auto rows = std::span(table.rows).first(std::min(table.rows.size(), kMostTableRows));
  const size_t open = std::min(rows.size(), table.open_rows);
  std::string html = RowsHtml(table.headings, rows.first(open));
  if (open < rows.size()) {
    html += fmt::format("<details><summary>{} more</summary>{}</details>\n", rows.size() - open,
                        RowsHtml(table.headings, rows.subspan(open)));
  }
  if (rows.size() < table.rows.size()) {
    html += fmt::format("<p>{} further rows are in the JSON only.</p>\n",
                        table.rows.size() - rows.size());
  }
  return html;
}

std::string VerdictHtml(const Verdict& verdict, const std::string& problem) {
  std::string html =
      fmt::format(R"(<header class="{}"><h1>{}</h1><p>{}</p><div class="tiles">)",
                  ClassOf(verdict.tone), MarkupText(verdict.headline), MarkupText(verdict.reason));
  for (const Tile& tile : verdict.tiles) {
    html += fmt::format(R"(<div class="{}"><b>{}</b>{}</div>)", ClassOf(tile.tone),
                        MarkupText(tile.value), MarkupText(tile.label));
  }
  html += "</div>\n<ul>";
  for (const std::string& note : verdict.notes) html += "<li>" + MarkupText(note) + "</li>\n";
  if (!problem.empty()) html += "<li>" + MarkupText(problem) + "</li>\n";
  html += R"(</ul><p class="facts">)";
  for (const auto& [name, value] : verdict.facts) {
    if (!value.empty()) {
      html += fmt::format("<span><b>{}</b> {}</span> ", MarkupText(name), MarkupText(value));
    }
  }
  return html + "</p></header>\n";
}

// It takes its figures' images from the front of `images`.
std::string SectionHtml(const Section& section, size_t number,
                        std::span<const std::string>& images) {
  std::string html;
  for (const std::string& paragraph : section.paragraphs) {
    html += "<p>" + MarkupText(paragraph) + "</p>\n";
  }
  if (!images.empty() && !section.figures.empty()) {
    html += R"(<div class="figures">)";
    for (const Figure& figure : section.figures) {
      html += fmt::format(
          R"(<figure{0}><figcaption><b>{1}</b>{2}</figcaption><img alt="{1}" src="{3}"></figure>)",
          figure.wide ? R"( class="wide")" : "", MarkupText(figure.title),
          MarkupText(figure.caption), MarkupText(images.front()));
      images = images.subspan(1);
    }
    html += "</div>\n";
  }
  html += TableHtml(section.table);
  if (html.empty()) return "";
  return fmt::format("<section id=\"s{}\"><h2>{}</h2>\n{}</section>\n", number,
                     MarkupText(section.title), html);
}

}  // namespace

void Page::OfferVerdict(Verdict verdict) {
  if (!has_verdict()) verdict_ = std::move(verdict);
}

Section& Page::AddSection(std::string title) {
  return sections_.emplace_back(Section{.title = std::move(title)});
}

std::vector<const Figure*> Page::Figures() const {
  std::vector<const Figure*> figures;
  for (const Section& section : sections_) {
    for (const Figure& figure : section.figures) figures.push_back(&figure);
  }
  return figures;
}

std::string Page::Html(const Drawings& drawings) const {
  std::span<const std::string> images = drawings.images;
  std::string links;
  std::string sections;
  for (size_t i = 0; i < sections_.size(); ++i) {
    const std::string html = SectionHtml(sections_[i], i, images);
    if (html.empty()) continue;
    links += fmt::format(R"(<a href="#s{}">{}</a>)", i, MarkupText(sections_[i].title));
    sections += html;
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}{}</title>
<style>{}</style></head><body>
{}<nav>{}</nav>
{}</body></html>
)",
                     kTitleStart, MarkupText(verdict_.headline), kStyleSheet,
                     VerdictHtml(verdict_, drawings.problem), links, sections);
}

}  // namespace tilebench::report
