#include "tilebench/commands/common/printers.h"

#include <gmock/gmock.h>

namespace tilebench::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

// A block of each kind that has text, which is `text` with the kind's name after it.
Document DocumentOfEveryKind(const std::string& text) {
  Document document;
  document.BeginSection(text + "section");
  document.Add(Heading{text + "heading"});
  document.Add(Paragraph{text + "paragraph"});
  document.Add(Code{"run:", text + "code"});
  Table table({text + "column", "+why"});
  Cell why(text + "reason", Tone::kBad);
  why.reproduce = text + "command";
  table.Add({text + "cell", why});
  table.footer = text + "footer";
  document.Add(table);
  document.Add(SourceListing{
      text + "file", {"A"}, {{{{1, text + "source"}}, Tone::kPlain, {text + "remark"}, true}}});
  Figure figure = {.title = "a figure"};
  figure.as_text.Add({"bars", text + "histogram"});
  document.Add(figure);
  document.AddNotes({text + "note"});
  document.Add(Conclusion{Tone::kBad, text + "headline", text + "verdict"});
  return document;
}

TEST(Printers, AllShowEveryKindOfText) {
  const Document document = DocumentOfEveryKind("my ");
  for (const std::string& text : {FormatTerminal(document), FormatMarkdown(document),
                                  FormatHtml(document, /*figures=*/false).html}) {
    for (const std::string kind :
         {"heading", "paragraph", "code", "column", "cell", "reason", "command", "footer", "note",
          "verdict", "file", "source", "remark", "histogram"}) {
      EXPECT_THAT(text, HasSubstr("my " + kind));
    }
    EXPECT_THAT(text, Not(HasSubstr("a figure")));
  }
}

TEST(Printers, EachKeepsTextAsText) {
  const Document document = DocumentOfEveryKind("- <i>`|\n\x1b");
  EXPECT_THAT(FormatTerminal(document), Not(HasSubstr("\x1b")));
  EXPECT_THAT(FormatTerminal(document), HasSubstr("- <i>`|\\x0a\\x1bnote"));
  EXPECT_THAT(FormatHtml(document, /*figures=*/false).html, Not(HasSubstr("<i>")));
  const std::string markdown = FormatMarkdown(document);
  EXPECT_THAT(markdown, HasSubstr(R"(\- &lt;i&gt;\`\|\\x0a\\x1bparagraph)"));
  EXPECT_THAT(markdown, HasSubstr(R"(`` - <i>`|\x0a\x1bcode ``)"));
}

TEST(Printers, ATerminalAlignsAndAbridgesAndListsTheBadCellsOfAWideColumn) {
  Table table({"case", ">us", "+why"});
  table.Add({Abridged("0123456789", 6), "1.5", Cell("too slow", Tone::kBad)});
  table.Add({"卷积", "10.25", "faster"});
  Document document;
  document.Add(table);
  EXPECT_EQ(FormatTerminal(document), R"(case       us
01..89    1.5
卷积    10.25

0123456789: too slow
)");
  EXPECT_THAT(FormatMarkdown(document),
              HasSubstr("| 0123456789 | 1.5 | too slow |\n| 卷积 | 10.25 | faster |"));
}

TEST(Printers, ATerminalShowsTheOpenLinesOfAListingAndAnEditAsTwo) {
  Document document;
  document.Add(
      SourceListing{"k.cpp",
                    {"A", "B"},
                    {{.lines = {{1, "Load();", "1.0"}, {1, "Load();", "1.1"}}, .open = true},
                     {.lines = {{2, "// why"}, {2, "// why"}}},
                     {.lines = {{3, "Add();", "2.0"}, {3, "Div();", "9.0"}},
                      .remarks = {"overlap"},
                      .open = true}}});
  EXPECT_EQ(FormatTerminal(document), R"(A busy us  B busy us  line     k.cpp
      1.0        1.1     1     Load();
                               ...
      2.0                3  -  Add();
                 9.0     3  +  Div();
                            ^  overlap
)");
}

TEST(Printers, APagePutsUrgentSectionsFirstAndRepeatsNoRemark) {
  Document page;
  page.AddNotes({"mind this"});
  page.BeginSection("speed");
  page.Add(Paragraph{"fast"});
  page.Add(Conclusion{Tone::kBad, "first"});
  Document part;
  part.Add(Warning{"mind this"});
  part.BeginSection("errors", SectionRank::kUrgent);
  part.Add(Paragraph{"wrong"});
  page.Include(part);
  EXPECT_EQ(FormatMarkdown(page),
            "### first\n\n- note: mind this\n\n#### errors\n\nwrong\n\n#### speed\n\nfast\n");
}

TEST(Printers, APageHasOneConclusionAndEveryPartsNotes) {
  Document page;
  page.BeginAppendix("last");
  page.Add(Paragraph{"all"});
  page.Add(Conclusion{Tone::kGood, "first"});
  Document part;
  part.BeginSection("part");
  part.Add(Paragraph{"some"});
  part.AddNotes({"mind this"});
  part.Add(Warning{"and this"});
  part.Add(Conclusion{Tone::kBad, "second"});
  page.Include(part);
  EXPECT_EQ(
      FormatMarkdown(page),
      "### first\n\n#### part\n\nsome\n\n- note: mind this\n- and this\n\n#### last\n\nall\n");
}

}  // namespace
}  // namespace tilebench::cli
