// The kernel and cases under docs/examples, run as the manual runs them.

#include <gmock/gmock.h>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

std::filesystem::path ExamplePath(const std::string& name) {
  // In a build tree, the profiles are a link into the sources.
  return std::filesystem::canonical(ProfilesFolder()).parent_path() / "docs/examples" / name;
}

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
