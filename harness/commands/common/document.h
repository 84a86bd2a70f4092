#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "tilebench/commands/common/figure.h"
#include "tilebench/commands/common/source_listing.h"
#include "tilebench/commands/common/table.h"

// What a command has to tell a person. Its view builds one Document, and the printers of printers.h
// write that for a terminal, as Markdown and as HTML:
//
//   Document document;
//   document.BeginSection("All cases");
//   document.Add(table);
//   document.AddNotes(result.notes);
//   document.Add(Conclusion{Tone::kGood, "The run passed", "3 passed"});
//   console.Print(document);
//
// All text is plain, and one line long: only a printer escapes it. A terminal shows the blocks in
// the order of adding. A page (Markdown or HTML) opens with the conclusion, and groups the rest by
// section.
namespace tilebench::cli {

struct Heading {
  std::string text;
  Tone tone = Tone::kHeading;
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::kPlain;
};

// One of a list of findings or remarks.
struct Note {
  std::string text;
  Tone tone = Tone::kPlain;
};

// A note that a terminal gets on standard error, with --json too.
struct Warning {
  std::string text;
};

// A command to copy, or a line that a program printed.
struct Code {
  std::string label;
  std::string text;
};

// An empty line on a terminal. Pages space their blocks themselves.
struct Gap {};

// The verdict. A terminal shows only `line`, so the rest just restates and labels the result.
struct Conclusion {
  struct Tile {
    std::string value;
    std::string label;
    Tone tone = Tone::kPlain;
  };

  Tone tone = Tone::kPlain;
  std::string headline;
  std::string line = {};
  std::vector<Tile> tiles = {};
  // Names and values that say what the result is of. Those without a value are left out.
  std::vector<std::pair<std::string, std::string>> facts = {};
};

// Where a section stands on a page. Those of one rank keep their order.
enum class SectionRank : uint8_t { kUrgent, kUsual, kAppendix };

struct Block {
  using Content = std::variant<Heading, Paragraph, Note, Warning, Code, Gap, Table, SourceListing,
                               Figure, Conclusion>;

  Content content;
  int indent = 0;       // in spaces, on a terminal
  std::string section;  // its title; empty for a page's opening
  SectionRank rank = SectionRank::kUsual;
};

class Document {
 public:
  // Where a page puts the blocks that follow. A section that is begun again goes on.
  void BeginSection(std::string title, SectionRank rank = SectionRank::kUsual);
  void BeginAppendix(std::string title) { BeginSection(std::move(title), SectionRank::kAppendix); }
  void BeginOpening() { BeginSection(""); }  // with the conclusion; a document starts here

  void Add(Block::Content content, int indent = 0);
  // A gap and then each as "note: ...", in the opening; or nothing if there are none.
  void AddNotes(const std::vector<std::string>& notes);
  // Makes another command's document part of this one's page. If this one has a conclusion, that
  // stands for both, and the rest of the other's opening moves to the other's first section. A
  // remark there that this one has made already is left out.
  void Include(Document other);
  void DropSection(const std::string& title);

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  // Null if it has none.
  [[nodiscard]] const Conclusion* conclusion() const;
  // In a page's order, without gaps and the conclusion. The first is the opening, and may be empty.
  [[nodiscard]] std::vector<std::vector<const Block*>> Sections() const;

 private:
  std::vector<Block> blocks_;
  std::string section_;
  SectionRank rank_ = SectionRank::kUsual;
};

}  // namespace tilebench::cli
