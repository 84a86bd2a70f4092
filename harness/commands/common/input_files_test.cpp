// What all commands promise about the files that they read: encodings, and limits on memory.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tilebench/base/host_memory.h"
#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

TEST(InputFiles, EveryCommandThatReadsAProfileTakesItsEncoding) {
  const TestProgram program;
  program.Write("nights/1.csv", "Name,Duration(us),Block Dim\nma\xDF,5,8\n");  // "ß," is no GB18030
  for (std::vector<std::string> command : std::vector<std::vector<std::string>>{
           {"summary", "nights/1.csv"},
           {"compare", "nights/1.csv", "nights/1.csv"},
           {"fixed-cost", "nights/1.csv"},
           {"trend", "nights"},
           {"report", "nights/1.csv", "--no-figures", "--out", "page.html"},
           {"nightly", "--profile", "nights/1.csv", "--history", "history", "--no-figures"}}) {
    const ProcessResult refused = program.Run(command);
    EXPECT_EQ(refused.exit_code, 2) << command[0];
    EXPECT_THAT(refused.err, HasSubstr("--encoding")) << command[0];
    command.insert(command.end(), {"--encoding", "cp1252"});
    const ProcessResult taken = program.Run(command);
    EXPECT_EQ(taken.exit_code, 0) << command[0] << ": " << taken.err;
  }
  EXPECT_THAT(program.Read("page.html"), HasSubstr("maß"));
}

TEST(InputFiles, FallingBackOnGb18030IsNoted) {
  const TestProgram program;
  program.Write("nights/1.csv", "Name,Duration(us)\n\xD6\xD0,5\n");
  program.Write("case.json",
                "{\"name\": \"\xD6\xD0\", \"op\": \"addcustom\", \"params\": {\"shape\": [64]}}");
  for (std::vector<std::string> command : std::vector<std::vector<std::string>>{
           {"summary", "nights/1.csv"}, {"trend", "nights"}, {"run", "case.json"}}) {
    command.emplace_back("--json");
    const ProcessResult noted = program.Run(command);
    EXPECT_THAT(noted.out + noted.err, HasSubstr("--encoding")) << command[0];
    EXPECT_THAT(noted.out, HasSubstr("中")) << command[0];
    command.insert(command.end(), {"--encoding", "gbk"});
    const ProcessResult named = program.Run(command);
    EXPECT_THAT(named.out + named.err, testing::Not(HasSubstr("GB18030"))) << command[0];
  }
}

TEST(InputFiles, ADenseCaseFileIsRefusedOrRunsOutOfMemoryInAMessage) {
  const TestProgram program;
  std::string text = R"({"cases": [0)";
  for (int64_t value = 0; value < kMaxJsonValues; ++value) text += ",0";
  program.Write("dense.json", text + "]}");
  EXPECT_THAT(program.Run({"run", "dense.json"}).err,
              HasSubstr(fmt::format("more than the limit of {} values", kMaxJsonValues)));

#ifndef TILEBENCH_SANITIZED  // a sanitizer cannot start under such a limit
  const ProcessResult capped =
      RunProcess({"prlimit", "--data=100000000", InstallRoot() / "tilebench", "run",
                  program.Path("dense.json"), "--json"});
  EXPECT_EQ(capped.exit_code, 2) << capped.Ending();
  EXPECT_EQ(ParseJson(capped.out, "standard output")["error"], kOutOfMemory);
#endif
}

}  // namespace
}  // namespace tilebench
