// What each kind of page shows, and in what order.

#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>

#include "tilebench/commands/common/test_program.h"
#include "tilebench/commands/nightly/folder_page.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

constexpr const char* kSum = "Add(sum, in, in[TILE], count);";
constexpr const char* kSlowSum =
    "Add(sum, in, in[TILE], count);\n"
    "    for (int i = 0; i < 40; ++i) Muls(sum, sum, DTYPE_X(1), count);";

class Pages : public testing::Test {
 protected:
  // The manual's kernel, with another line for its sum and a comment in GBK.
  void WriteKernel(const std::string& sum) {
    std::string source = ReadFile(ExamplePath("add.cpp"), kMaxJsonBytes);
    boost::replace_first(source, kSum, sum + "  // </script><b>&amp; \xbe\xed\xbb\xfd");
    program_.Write("add.cpp", source);
    std::string cases = ReadFile(ExamplePath("add.json"), kMaxJsonBytes);
    program_.Write("add.json", boost::replace_all_copy(cases, "1000003", "20003"));
  }

  template <typename Kind>
  static std::vector<Kind> BlocksOf(const cli::Document& page) {
    std::vector<Kind> found;
    for (const cli::Block& block : page.blocks()) {
      if (const auto* one = std::get_if<Kind>(&block.content)) found.push_back(*one);
    }
    return found;
  }

  static std::vector<std::string> FigureTitles(const cli::Document& page) {
    std::vector<std::string> titles;
    for (const cli::Figure& figure : BlocksOf<cli::Figure>(page)) titles.push_back(figure.title);
    return titles;
  }

  static cli::SourceListing::Row RowWith(const std::string& text, const cli::Document& page) {
    for (const cli::SourceListing& listing : BlocksOf<cli::SourceListing>(page)) {
      for (const cli::SourceListing::Row& row : listing.rows) {
        if (row.lines.back().text.find(text) != std::string::npos) return row;
      }
    }
    throw std::runtime_error("no line has " + text);
  }

  [[nodiscard]] cli::Document Page(const std::string& folder) const {
    return cli::PageOfFolder(program_.Path(folder));
  }

  TestProgram program_;
};

TEST_F(Pages, ARunShowsItsSourceAsTextAndNoChartOfOnePoint) {
  WriteKernel(kSum);
  ASSERT_EQ(program_.Run({"run", "add.json", "--out", "run"}).exit_code, 0);
  std::filesystem::remove(program_.Path("add.cpp"));
  EXPECT_THAT(program_.Read("run/run.json"), Not(HasSubstr("\"lines\"")));
  const cli::Document page = Page("run");
  const cli::SourceListing::Line sum = RowWith(kSum, page).lines.at(0);
  EXPECT_GT(std::stod(sum.busy), 0);
  EXPECT_EQ(sum.pipe, "aiv_vec");
  EXPECT_THAT(FigureTitles(page), ElementsAre(HasSubstr("core's time"), StartsWith("my_add/")));

  // The figure and the table agree on the busiest pipe.
  const std::string busiest = BlocksOf<cli::Table>(page).at(0).rows.at(0).at(10).text;
  EXPECT_THAT(BlocksOf<cli::Figure>(page)[0].layers[0].texts,
              Contains(busiest.substr(busiest.find(' ') + 1)));

  program_.Run({"report", "run", "--no-figures"});
  EXPECT_THAT(program_.Read("run/report.html"),
              HasSubstr("// &lt;/script&gt;&lt;b&gt;&amp;amp; 卷积"));
  program_.Write("run/sources.json", "{");
  EXPECT_EQ(program_.Run({"report", "run", "--no-figures"}).exit_code, 0);
  EXPECT_THAT(program_.Read("run/report.html"), HasSubstr("the source is not shown"));
}

TEST_F(Pages, AnAbNamesItsArmsAndDrawsBoth) {
  WriteKernel(kSum);
  program_.Run(
      {"ab", "add.json", "--a", "kernel.block_dim=5", "--b", "kernel.block_dim=1", "--out", "ab"});
  const cli::Document page = Page("ab");
  EXPECT_THAT(page.conclusion()->facts, ElementsAre(testing::Pair("A", "kernel.block_dim=5"),
                                                    testing::Pair("B", "kernel.block_dim=1")));
  const cli::SourceListing::Row sum = RowWith(kSum, page);
  EXPECT_FALSE(sum.edited());
  EXPECT_GT(std::stod(sum.lines.at(1).busy), std::stod(sum.lines.at(0).busy));
  EXPECT_THAT(FigureTitles(page), Contains(HasSubstr("A beside B")));
  for (const cli::Figure& figure : BlocksOf<cli::Figure>(page)) {
    if (figure.title.ends_with("A beside B")) {
      EXPECT_NE(figure.layers[0].texts.at(0), "") << "the whole launch";
    }
  }
  const std::vector<std::string> rows = BlocksOf<cli::Figure>(page).back().y.names;
  EXPECT_THAT(rows, Contains(StartsWith("A, launch overhead")));
  EXPECT_THAT(rows, Contains(StartsWith("B, launch overhead")));
}

TEST_F(Pages, AFailureShowsNoFigureThatHidesIt) {
  WriteKernel("Sub(sum, in, in, count); Div(sum, sum, sum, count);");
  const std::string run = program_.Run({"run", "add.json"}).out;
  EXPECT_THAT(run, HasSubstr("nan/inf"));
  EXPECT_THAT(run, HasSubstr("20003 are NaN or infinite"));
  const std::string ab = program_.Run({"ab", "add.json", "--b", "kernel.block_dim=2"}).out;
  EXPECT_THAT(ab, testing::EndsWith("\nFailed in B: my_add.\n"));
  EXPECT_THAT(ab, Not(HasSubstr("threshold")));
}

TEST(RunPage, SaysOnceWhatPassingCasesShareAndPutsAFailureBeforeItsWarnings) {
  const auto warned = [](const char* name, const std::string& count) {
    CaseResult result = {.name = name, .status = CaseStatus::kPass};
    result.findings.push_back({.severity = Severity::kWarning, .message = "leak " + count});
    return result;
  };
  std::vector results = {warned("a", "(2 times)"), warned("b", "(9 times)"), warned("c", "")};
  results[2].status = CaseStatus::kFail;
  results[2].checks.push_back({"y", {.passed = false}});
  cli::Document page;
  cli::AddDetailsOfAll(results, page, cli::kAllRows);
  std::vector<std::string> notes;
  for (const cli::Block& block : page.blocks()) {
    if (const auto* note = std::get_if<cli::Note>(&block.content)) notes.push_back(note->text);
  }
  EXPECT_THAT(notes, ElementsAre(HasSubstr("(2 times)"), "the same in b", StartsWith("wrong: y"),
                                 StartsWith("warning: ")));
}

TEST_F(Pages, ANightPutsWhatFailedFirstAndAtItsLineAndSaysItOnce) {
  const auto play = [&](const std::string& sum) {
    WriteKernel(sum);
    program_.Run({"nightly", "add.json", "--history", "h", "--no-figures"});
    return Page("h/latest");
  };
  play(kSum);
  const cli::Document slower = play(kSlowSum);
  const cli::SourceListing::Row added = RowWith("Muls", slower);
  EXPECT_EQ(added.lines.at(0).number, 0);
  EXPECT_EQ(added.tone, cli::Tone::kBad);
  EXPECT_TRUE(added.open);
  EXPECT_FALSE(RowWith("TPipe pipe", slower).open);
  EXPECT_THAT(FigureTitles(slower), Contains(HasSubstr("(tonight) against")));
  for (const auto& section : slower.Sections()) {
    EXPECT_TRUE(section.empty() || section[0]->section != "Costs that rose");
  }

  const cli::Document wrong = play("Sub(sum, in, in[TILE], count);");
  EXPECT_EQ(wrong.Sections().at(1)[0]->section, "What changed");
  EXPECT_EQ(wrong.Sections().at(2)[0]->section, "Errors of my_add");
  const std::string html = program_.Read("h/latest/report.html");
  EXPECT_THAT(html, HasSubstr("One way to z["));
  // The histogram is text only where it is not drawn.
  EXPECT_THAT(html, HasSubstr("in ULP"));
  EXPECT_THAT(FigureTitles(wrong), Contains("Error histogram of z"));
  for (const cli::Table& table : BlocksOf<cli::Table>(wrong)) {
    for (const auto& row : table.rows) EXPECT_THAT(row[0].text, Not(HasSubstr("in ULP")));
  }
  EXPECT_THAT(html, Not(HasSubstr("wrong_operation: z is wrong")));

  const cli::Document faulty = play("Add(sum[1], in, in[TILE], count);");
  EXPECT_THAT(RowWith("Add(sum[1]", faulty).remarks.at(0).text, HasSubstr("(error)"));
  EXPECT_THAT(RowWith("TPipe pipe", faulty).remarks, IsEmpty());
  const Json night = ParseJson(program_.Read("h/latest/night.json"), "night.json");
  const std::string finding = night["cases"][0]["findings"][0]["message"];
  EXPECT_EQ(std::ranges::count_if(
                BlocksOf<cli::Note>(faulty),
                [&](const cli::Note& note) { return boost::contains(note.text, finding); }),
            1);
}

}  // namespace
}  // namespace tilebench
