#include <gmock/gmock.h>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

TEST(CommandLine, MistakesExitWithTwoAndNameTheCure) {
  const std::pair<std::vector<std::string>, const char*> kMistakes[] = {
      {{}, "no command"},
      {{"rnu"}, "did you mean 'run'?"},
      {{"run"}, "no cases were given"},
      {{"run", "smoke", "--filtr", "x"}, "did you mean '--filter'?"},
      {{"run", "smoke", "--threads", "-1"}, "--threads: takes a whole number from 0"},
      {{"run", "smoke", "--timeout", "nan"}, "--timeout: takes a number"},
      {{"run", "smoke", "--out", "a", "--out", "b"}, "--out: is given 2 times"},
      {{"run", "smoke", "--out"}, "--out: needs a value, as in --out DIR"},
      {{"run", "smoke", "--out", "--overwrite"}, "--out: needs a value"},
      {{"run", "smoke", "--out", ""}, "--out: the value is empty"},
      {{"run", "smoke", "--dump=no"}, "--dump: takes no value"},
      {{"fixed-cost", "smoke", "--block-dims", "8,,16"}, "--block-dims: takes comma-separated"},
      {{"run", "smoke", "--dump", "--timing-only"}, "computes nothing"},
      {{"list", "devices", "suites"}, "unexpected argument 'suites'"},
      {{"list", "device"}, "did you mean 'devices'?"}};
  const TestProgram program;
  for (const auto& [words, message] : kMistakes) {
    const ProcessResult result = program.Run(words);
    EXPECT_EQ(result.exit_code, 2) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(CommandLine, ValuesReachTheCommandUnsplit) {
  const Json run =
      TestProgram().RunJson({"run", "--set", "op=addcustom", "--set=params.shape=[2,9]", "--set",
                             "name=[a,b] c", "--filter", "[ab,]"});
  EXPECT_EQ(run["cases"][0]["name"], "[a,b] c");
  EXPECT_EQ(run["cases"][0]["status"], "pass");
}

TEST(CommandLine, ListShowsOperatorsKnobsDevicesAndSuites) {
  const TestProgram program;
  const std::string text = program.Run({"list"}).out;
  for (const char* word :
       {"addcustom", "custom", "tuning.block_dim", "mt7004", "uncalibrated", "smoke"}) {
    EXPECT_THAT(text, HasSubstr(word));
  }
  EXPECT_EQ(program.RunJson({"list", "mt7004"})["devices"].size(), 1);
  const Json one = program.RunJson({"list", "addcustom"});
  ASSERT_EQ(one["operators"].size(), 1);
  EXPECT_EQ(one["operators"][0]["params"][0]["name"], "shape");
  EXPECT_EQ(one["operators"][0]["kernels"][0]["knobs"][0]["name"], "block_dim");
}

}  // namespace
}  // namespace tilebench
