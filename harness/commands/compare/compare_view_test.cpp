#include "tilebench/commands/compare/compare_view.h"

#include <gmock/gmock.h>

#include "tilebench/commands/common/printers.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench::cli {
namespace {

std::string MarkdownOfRow(const std::string& row) {
  const Profile profile =
      ParseProfileCsv("Name,Input Shapes,Input Data Types,Duration(us)\n" + row, "a profile");
  return FormatMarkdown(ComparisonDocument(CompareProfiles(profile, profile), kAllRows));
}

TEST(ComparisonMarkdown, KeepsNamesAsText) {
  EXPECT_THAT(MarkdownOfRow("\"=<b>|x\ny\",1,FLOAT16,10\n"),
              testing::HasSubstr(R"(| =&lt;b&gt;\|x\\x0)"));
}

TEST(ComparisonMarkdown, ShortensALongListOfInputs) {
  EXPECT_THAT(MarkdownOfRow("k,1;2;3;4;5;6,FLOAT16,10\n"),
              testing::HasSubstr("| 1;2;3;4;... FLOAT16 |"));
}

}  // namespace
}  // namespace tilebench::cli
