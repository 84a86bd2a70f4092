#include <gmock/gmock.h>

#include "tilebench/base/error.h"
#include "tilebench/commands/common/markup.h"
#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kAwkwardCases = R"json({"cases": [
  {"name": "<script>alert(1)</script> $\\x^$ 卷积", "op": "addcustom", "params": {"shape": [200000]}},
  {"name": "product", "op": "matmul_cast", "params": {"m": 64, "n": 64, "k": 64, "out_dtype": "float16"}}]})json";

size_t CountOf(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Markup, EscapesAllThatHtmlOrXmlWouldReadOrRefuse) {
  EXPECT_EQ(MarkupText("<a b='c'>&\""), "&lt;a b=&#39;c&#39;&gt;&amp;&quot;");
  EXPECT_EQ(MarkupText("卷积\x1b"), "卷积\\x1b");
  EXPECT_EQ(MarkupText("\xff\xc0\xbc\xef\xbf\xbf\xe5"), R"(\xff\xc0\xbc\xef\xbf\xbf\xe5)");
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
  for (const char* part : {"Warm against cold", "Roofline", "Pipe use", "Core timeline", "A/B",
                           "Fixed cost", "Trends"}) {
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
