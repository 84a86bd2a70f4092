#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tilebench::cli {

// Shown as a colour on a terminal, and not at all elsewhere.
enum class Tone { kPlain, kGood, kBad, kDoubtful, kHeading };

std::string Coloured(std::string_view text, Tone tone);

// The text, or its two ends, in about `width` bytes.
std::string Abridged(std::string_view text, size_t width);

// Columns of text, each as wide as its widest cell. Control characters in cells are escaped.
class Table {
 public:
  struct Cell {
    Cell(std::string words, Tone colour = Tone::kPlain) : text(std::move(words)), tone(colour) {}
    Cell(std::string_view words, Tone colour = Tone::kPlain) : text(words), tone(colour) {}
    Cell(const char* words, Tone colour = Tone::kPlain) : text(words), tone(colour) {}

    std::string text;
    Tone tone;
  };

  // A heading that starts with '>' aligns its column to the right: {"case", ">warm us"}. If every
  // heading is empty, the table has no heading row.
  explicit Table(const std::vector<std::string>& headings, int indent = 0);

  // A short row leaves its last columns empty.
  void Add(std::vector<Cell> row);

  [[nodiscard]] bool empty() const { return rows_.empty(); }
  [[nodiscard]] std::string Format(bool colour = false) const;

 private:
  std::vector<Cell> headings_;
  std::vector<bool> aligns_right_;
  std::vector<std::vector<Cell>> rows_;
  int indent_;
};

}  // namespace tilebench::cli
