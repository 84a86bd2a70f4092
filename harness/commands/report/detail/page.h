#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tilebench/commands/report/detail/figure.h"

// A report's content. Everything in it is plain text, which Html alone escapes.
namespace tilebench::report {

// Every report has it, and is known by it.
constexpr const char* kTitleStart = "<title>tilebench: ";

struct Cell {
  Cell(std::string words, Tone colour = Tone::kNext) : text(std::move(words)), tone(colour) {}

  std::string text;
  Tone tone;         // any but kNext makes it a badge
  std::string code;  // a command, under the text
};

struct Table {
  std::vector<std::string> headings = {};  // one that starts with '>' heads a column of numbers
  std::vector<std::vector<Cell>> rows = {};
  size_t open_rows = 15;  // the rest are folded away
};

struct Section {
  std::string title;
  std::vector<std::string> paragraphs = {};
  std::vector<Figure> figures = {};
  Table table = {};
};

struct Tile {
  std::string value;
  std::string label;
  Tone tone = Tone::kPlain;
};

// What the page opens with.
struct Verdict {
  Tone tone = Tone::kPlain;
  std::string headline;
  std::string reason = {};
  std::vector<Tile> tiles = {};
  std::vector<std::string> notes = {};
  // Names and values. Those without a value are left out.
  std::vector<std::pair<std::string, std::string>> facts = {};
};

class Page {
 public:
  [[nodiscard]] bool has_verdict() const { return !verdict_.headline.empty(); }
  // Only the first one offered is shown.
  void OfferVerdict(Verdict verdict);
  // The reference outlasts later calls.
  Section& AddSection(std::string title);

  [[nodiscard]] std::vector<const Figure*> Figures() const;
  // `drawings` are those of Figures().
  [[nodiscard]] std::string Html(const Drawings& drawings) const;

 private:
  Verdict verdict_;
  std::deque<Section> sections_;
};

}  // namespace tilebench::report
