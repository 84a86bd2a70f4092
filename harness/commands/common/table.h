#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tilebench::cli {

// How a thing should strike its reader. Each printer shows it in its own way.
enum class Tone : uint8_t { kPlain, kGood, kBad, kDoubtful, kHeading };
// As the style sheet and draw_figures.py name it. To them, a heading is plain.
std::string_view StyleOf(Tone tone);

struct Cell {
  Cell(std::string words, Tone colour = Tone::kPlain) : text(std::move(words)), tone(colour) {}
  Cell(std::string_view words, Tone colour = Tone::kPlain) : text(words), tone(colour) {}
  Cell(const char* words, Tone colour = Tone::kPlain) : text(words), tone(colour) {}

  [[nodiscard]] const std::string& on_terminal() const { return narrow.empty() ? text : narrow; }

  std::string text;
  Tone tone;
  std::string narrow;     // if not empty, what a terminal shows instead
  std::string reproduce;  // a command that repeats what the text reports
};

// How many bytes a terminal gives to these.
constexpr size_t kCaseNameWidth = 64;
constexpr size_t kKernelNameWidth = 48;
constexpr size_t kShapesWidth = 32;

// The text, of which a terminal shows the two ends if it is longer than `width` bytes.
Cell Abridged(std::string_view text, size_t width);

// "text (B)"; or the text alone, where there is one arm and it has no name.
std::string OfArm(const std::string& text, const std::string& arm);

// As a limit on rows, `top`: no limit.
constexpr int64_t kAllRows = 0;

struct Table {
  struct Column {
    std::string heading;
    bool numbers = false;  // it is aligned to the right
    // A terminal has no room for it, and lists only its bad cells, under the table.
    bool wide = false;
  };

  // A heading starts with '+' for a wide column, and then with '>' for one of numbers:
  // {"case", ">warm us", "+why"}. If every heading is empty, the table has no heading row.
  explicit Table(const std::vector<std::string>& headings);
  // Two columns without headings: a label, and what there is to say of it.
  static Table OfFacts() { return Table({"", ""}); }

  // A short row leaves its last columns empty.
  void Add(std::vector<Cell> row);
  // A row for each line, with the label in front of the first.
  void AddLines(const std::string& label, const std::vector<std::string>& lines);

  // The first `top` of a list that is in reading order. The footer counts the others, and says how
  // to see them.
  template <typename Item>
  std::span<const Item> Top(const std::vector<Item>& items, int64_t top,
                            const std::string& cure = "; --top 0 shows all") {
    if (top == kAllRows || std::ssize(items) <= top) return items;
    footer = "and " + std::to_string(items.size() - top) + " more" + cure;
    return std::span(items).first(top);
  }

  [[nodiscard]] bool empty() const { return rows.empty(); }
  [[nodiscard]] bool has_headings() const {
    return std::ranges::any_of(columns, [](const Column& one) { return !one.heading.empty(); });
  }

  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
  std::string footer;
};

}  // namespace tilebench::cli
