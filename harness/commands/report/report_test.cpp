#include <gmock/gmock.h>

#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"
#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kAwkwardCases = R"json({"cases": [
  {"name": "<script>alert(1)</script> $\\x^$ 卷积", "op": "addcustom", "params": {"shape": [200000]}},
  {"name": "product", "op": "matmul_cast", "params": {"m": 64, "n": 64, "k": 64, "out_dtype": "float16"}},
  {"name": "wider", "op": "matmul_cast", "params": {"m": 64, "n": 128, "k": 64, "out_dtype": "float16"}}]})json";

size_t CountOf(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Markup, EscapesAllThatHtmlOrXmlWouldReadOrRefuse) {
  EXPECT_EQ(cli::MarkupText("<a b='c'>&\""), "&lt;a b=&#39;c&#39;&gt;&amp;&quot;");
  EXPECT_EQ(cli::MarkupText("卷积\x1b"), "卷积\\x1b");
  EXPECT_EQ(cli::MarkupText("\xff\xc0\xbc\xef\xbf\xbf\xe5"), R"(\xff\xc0\xbc\xef\xbf\xbf\xe5)");
}

class Reports : public testing::Test {
 protected:
  void SetUp() override { program_.Write("cases.json", kAwkwardCases); }

  // The page, without figures.
  std::string PageOf(std::vector<std::string> words) {
    words.insert(words.begin(), {"report", "--no-figures", "--out", "page.html", "--overwrite"});
    const ProcessResult result = program_.Run(words);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    return program_.Read("page.html");
  }

  TestProgram program_;
};

TEST_F(Reports, EachKindOfSubjectOpensWithItsVerdict) {
  program_.Run({"run", "cases.json", "--filter", "script", "--set", "tuning.block_dim=8", "--out",
                "runs/a"});
  program_.Run({"run", "cases.json", "--filter", "script", "--set", "tuning.block_dim=2", "--out",
                "runs/b"});
  program_.Write("triage.json",
                 program_.Run({"triage", "cases.json", "--filter", "product", "--json"}).out);
  program_.Write("chip.csv", "Name,Type,Duration(us)\nAdd,Add,3\n");
  EXPECT_THAT(PageOf({"runs/a"}), HasSubstr("<h1>The run passed"));
  EXPECT_THAT(PageOf({"runs/a", "runs/b"}), HasSubstr("<h1>B against A: regression"));
  EXPECT_THAT(PageOf({"runs"}), HasSubstr("<h1>A slowdown has lasted"));
  EXPECT_THAT(PageOf({"triage.json"}), HasSubstr("<h1>The output is sound"));
  EXPECT_THAT(PageOf({"chip.csv"}), HasSubstr("<h1>Where the time goes"));
  EXPECT_EQ(program_.Run({"report", "cases.json"}).exit_code, 2);
}

// The terminal's lines that start in this way, without it and their indentation.
std::vector<std::string> LinesAfter(const std::string& start, const std::string& printed) {
  std::vector<std::string> found;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (line.starts_with(start)) found.push_back(line.substr(start.size()));
  }
  EXPECT_FALSE(found.empty()) << start << " is not in: " << printed;
  return found;
}

TEST_F(Reports, ANoteOnTheTerminalIsInTheMarkdownAndOnThePage) {
  const auto expect_in_both = [](const std::string& printed, const std::string& markdown,
                                 const std::string& html) {
    for (const std::string& note : LinesAfter("note: ", printed)) {
      EXPECT_THAT(markdown, HasSubstr(MarkdownText(note)));
      EXPECT_THAT(html, HasSubstr(cli::MarkupText(note)));
    }
  };
  const std::string ab = program_.Run({"ab", "cases.json", "cases.json", "--out", "ab"}).out;
  expect_in_both(ab, program_.Run({"ab", "cases.json", "cases.json", "--format", "markdown"}).out,
                 PageOf({"ab"}));

  program_.Write(
      "trace.json",
      R"([{"ph": "X", "name": "Add", "ts": 1, "dur": 3, "args": {"Task Type": "AI_CORE"}}])");
  const std::string night =
      program_.Run({"nightly", "--profile", "trace.json", "--history", "h", "--no-figures"}).out;
  const std::string page = program_.Read("h/latest/report.html");
  expect_in_both(night, program_.Read("h/latest/summary.md"), page);
  // A night's page also has what its other parts have to say, on either stream.
  for (const std::string& note :
       LinesAfter("note: ", program_.Run({"summary", "trace.json"}).out)) {
    EXPECT_THAT(page, HasSubstr(cli::MarkupText(note)));
  }
  for (const std::string& warning : LinesAfter("tilebench: ", program_.Run({"trend", "h"}).err)) {
    EXPECT_THAT(page, HasSubstr(cli::MarkupText(warning)));
  }
}

TEST_F(Reports, AStoredTriageSaysWhereAsTheTerminalDoes) {
  std::string values(24 * sizeof(float), '\0');
  program_.Write("expected.bin", values);
  values[17 * sizeof(float) + 3] = 0x40;  // 2.0
  program_.Write("actual.bin", values);
  std::vector<std::string> words = {"triage",     "--actual",     "actual.bin",
                                    "--expected", "expected.bin", "--dtype",
                                    "float32",    "--shape",      "4,6"};
  const std::string where = "from [2,5] on";
  EXPECT_THAT(program_.Run(words).out, HasSubstr(where));
  program_.Write("triage.json", FormatJson(program_.RunJson(words)));
  EXPECT_THAT(PageOf({"triage.json"}), HasSubstr(where));
}

TEST_F(Reports, ATraceIsStreamedAndOtherJsonPastTheLimitIsRefusedUnread) {
  // Both are damaged, so the message tells how each was read.
  const std::string blanks(2 << 20, ' ');
  for (const auto& [start, message] :
       {std::pair{R"([{"ph": "X"} x)", "not valid JSON; is the file cut short?"},
        {R"({"traceEvents": [)", "longer than the limit of"}}) {
    program_.Write("large.json", start + blanks);
    std::filesystem::resize_file(program_.Path("large.json"), kMaxJsonBytes + 1);
    EXPECT_THAT(program_.Run({"report", "large.json"}).err, HasSubstr(message));
  }
}

TEST_F(Reports, OnlyAResultsOwnPageIsReplacedUnasked) {
  program_.Write("chip.csv", "Name,Type,Duration(us)\nAdd,Add,3\n");
  const auto report = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"report", "chip.csv", "--no-figures"});
    return program_.Run(words).exit_code;
  };
  EXPECT_EQ(report({}), 0);
  EXPECT_EQ(report({}), 0);
  EXPECT_EQ(report({"--out", "chip.html"}), 2);
  EXPECT_EQ(report({"--out", "chip.html", "--overwrite"}), 0);
  EXPECT_EQ(report({"--out", "cases.json", "--overwrite"}), 2);
  EXPECT_EQ(program_.Read("cases.json"), kAwkwardCases);
}

TEST_F(Reports, WithoutMatplotlibThePageStandsAndTheCureIsNamed) {
  program_.Run({"run", "cases.json", "--out", "run"});
  const ProcessResult result =
      RunProcess({InstallRoot() / "tilebench", "report", program_.Path("run")},
                 {.environment = {"TILEBENCH_PYTHON=/nonexistent"}});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.err, HasSubstr("python3-matplotlib"));
  EXPECT_THAT(program_.Read("run/report.html"), HasSubstr("product"));
}

TEST_F(Reports, AHistoryHasEveryFigureAndABrowserFindsNoScript) {
  for (const char* shape : {"[200000]", "[400000]"}) {
    std::string cases = kAwkwardCases;
    program_.Write("cases.json", cases.replace(cases.find("[200000]"), 8, shape));
    program_.Run({"nightly", "cases.json", "--history", "h", "--no-figures"});
  }
  const Json report = program_.RunJson({"report", "h"});
  if (report["warnings"].dump().find("no Python") != std::string::npos) {
    GTEST_SKIP() << report["warnings"];
  }
  const std::string html = program_.Read("h/report.html");
  for (const char* part :
       {"Warm against cold", "Roofline", "Pipe use", "Core timeline", "A/B", "Fixed cost"}) {
    EXPECT_THAT(html, HasSubstr(part)) << report;
  }
  EXPECT_EQ(CountOf(html, "src="), CountOf(html, "src=\"data:image/svg+xml"));

  ProcessResult browser;
  try {
    browser = RunProcess(
        {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
         "--disable-background-networking", "--user-data-dir=" + program_.Path("browser").string(),
         "--dump-dom", "file://" + program_.Path("h/report.html").string()},
        {.timeout_seconds = 120});
  } catch (const InputError&) {
    GTEST_SKIP() << "Chromium is not installed";
  }
  EXPECT_EQ(CountOf(browser.out, "<img "), report["figures"]);
  EXPECT_THAT(browser.out, HasSubstr("<td>&lt;script&gt;alert(1)"));
  EXPECT_THAT(browser.out, Not(HasSubstr("<td><script")));
}

}  // namespace
}  // namespace tilebench
