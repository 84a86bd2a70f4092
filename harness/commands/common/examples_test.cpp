// The kernel and cases under docs/examples, run as the manual runs them.

#include <gmock/gmock.h>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

void ExpectAllPassCleanly(const Json& run, size_t count) {
  ASSERT_EQ(run["cases"].size(), count);
  for (const Json& result : run["cases"]) {
    EXPECT_EQ(result["status"], "pass") << result["name"];
    EXPECT_EQ(result["findings"], Json::array()) << result["name"];
  }
}

TEST(Examples, GoFromAKernelFileToAVerdict) {
  const TestProgram program;
  ExpectAllPassCleanly(
      program.RunJson({"run", ExamplePath("add.json"), ExamplePath("add_shapes.json")}), 4);
}

// A folder with the example, in whose source `from` is replaced.
void WriteEditedExample(const TestProgram& program, const std::string& from,
                        const std::string& to) {
  std::string source = ReadFile(ExamplePath("add.cpp"), kMaxJsonBytes);
  program.Write("add.cpp", source.replace(source.find(from), from.size(), to));
  program.Write("add.json", ReadFile(ExamplePath("add.json"), kMaxJsonBytes));
}

TEST(Examples, ADifferenceInScalarCodeNamesItsLineAndTheGuessBehindIt) {
  const TestProgram program;
  WriteEditedExample(program, "Add(sum,",
                     "for (volatile int i = 1; i < 40; i = i + 1 + i / count) {}\nAdd(sum,");
  const Json ab = program.RunJson({"ab", ExamplePath("add.json"), "add.json"});
  EXPECT_THAT(ab["notes"].dump(), testing::HasSubstr("guessed constants (scalar.divide"));
  EXPECT_THAT(ab["notes"].dump(), testing::Not(testing::HasSubstr("%)")));
  EXPECT_LE(ab["cases"][0]["moved_lines"].size(), 2);  // though every later line has shifted

  const Json explained = program.RunJson({"explain", "add.json", "--lines", "--quick"})["cases"][0];
  const Json& slowest = *std::ranges::max_element(
      explained["lines"], {}, [](const Json& line) { return line["critical_us"].get<double>(); });
  EXPECT_EQ(slowest["line"], ab["cases"][0]["moved_lines"][0]["line"]);
  EXPECT_THAT(slowest["text"].get<std::string>(), testing::StartsWith("for (volatile"));
  EXPECT_GT(explained["likely_error"]["fraction"], 0);
}

TEST(Examples, SayWhenAChipsApproximationCannotMeetTheTolerance) {
  const TestProgram program;
  WriteEditedExample(program, "Add(sum,", "Rsqrt(sum, in, count); Add(sum,");
  const auto notices = [&](const std::string& setting) {
    return program.RunJson({"run", "add.json", "--set", setting})["cases"][0]["notices"].dump();
  };
  EXPECT_THAT(notices("dtype=float32"), testing::HasSubstr("Rsqrt at add.cpp"));
  EXPECT_EQ(notices("device=ascend950"), "[]");
}

// A fault that users of tilelang-ascend reported.
TEST(Examples, UnalignedRowsAndTailsAreExactAndNothingIsWrittenPastThem) {
  const TestProgram program;
  program.Write("tails.json",
                R"({"op": "addcustom", "standard": "exact", "tuning": {"block_dim": 8},
    "sweep": {"params.shape": [[2, 9], [1], [15], [17], [2049]]}})");
  ExpectAllPassCleanly(program.RunJson({"run", "tails.json"}), 5);
}

TEST(Examples, AMissingWaitFailsTheCaseThoughItsValuesAreRight) {
  const TestProgram program;
  std::string source = ReadFile(ExamplePath("add.cpp"), kMaxJsonBytes);
  const std::string wait = "in = inputs.DeQue<DTYPE_X>();";
  const std::string use = "Add(sum, in, in[TILE], count);";
  source.erase(source.find(wait), wait.size());
  source.insert(source.find(use) + use.size(), wait);
  program.Write("add.cpp", source);
  program.Write("add.json", ReadFile(ExamplePath("add.json"), kMaxJsonBytes));

  const Json result = program.RunJson({"run", "add.json"})["cases"][0];
  EXPECT_EQ(result["status"], "fail");
  EXPECT_EQ(result["findings"][0]["kind"], "missing_sync");
  EXPECT_EQ(
      program.Run({"run", "add.json", "--set", R"(allow_findings=["missing_sync"])"}).exit_code, 0);
}

}  // namespace
}  // namespace tilebench
