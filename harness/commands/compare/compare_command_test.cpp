#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

constexpr const char* kOneAdd =
    R"({"name": "add", "op": "addcustom", "params": {"shape": [262144]}})";

TEST(CompareCommand, ExitsWithOneForARegressionAndTwoForABadFile) {
  const TestProgram program;
  program.Write("a.csv", "Name,Duration(us)\nk,100\n");
  program.Write("near.csv", "Name,Duration(us)\nk,110\n");
  program.Write("slow.csv", "Name,Duration(us)\nk,300\n");
  program.Write("empty.csv", "Name,Duration(us)\n");
  EXPECT_EQ(program.Run({"compare", "a.csv", "slow.csv"}).exit_code, 1);
  EXPECT_EQ(program.Run({"compare", "slow.csv", "a.csv"}).exit_code, 0);
  EXPECT_EQ(program.Run({"compare", "a.csv", "near.csv"}).exit_code, 0);
  EXPECT_EQ(program.Run({"compare", "a.csv", "near.csv", "--fail-on", "unresolved"}).exit_code, 1);
  EXPECT_EQ(program.Run({"compare", "a.csv", "a.csv", "--expect", "k=+1"}).exit_code, 1);
  EXPECT_EQ(program.Run({"compare", "a.csv"}).exit_code, 2);
  EXPECT_EQ(program.Run({"compare", "a.csv", "slow.csv", "--threshold", "250%"}).exit_code, 0);
  EXPECT_EQ(program.Run({"compare", "a.csv", "slow.csv", "--threshold", "0.5"}).exit_code, 2);
  for (const ProcessResult& result :
       {program.Run({"compare", "a.csv", "empty.csv"}), program.Run({"summary", "empty.csv"})}) {
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.err, HasSubstr("empty.csv: no kernels"));
  }
}

TEST(CompareCommand, ReadsTheRunFoldersThatAbKeeps) {
  const TestProgram program;
  program.Write("add.json", kOneAdd);
  const Json ab = program.RunJson(
      {"ab", "add.json", "--a", "tuning.block_dim=1", "--b", "tuning.block_dim=8", "--out", "ab"});
  const Json compared = program.RunJson({"compare", "ab/a", "ab/b"});
  EXPECT_EQ(compared["verdict"], "improvement");
  EXPECT_EQ(compared["source"], "modelled");
  EXPECT_EQ(compared["rows"], ab["rows"]);
  EXPECT_EQ(program.RunJson({"summary", "ab/b"})["total_us"], ab["b_us"]);
  EXPECT_THAT(program.Run({"compare", "ab/a", "ab/b", "--format", "markdown"}).out,
              HasSubstr("| add |"));
  EXPECT_THAT(program.Run({"compare", "ab/a", "ab/b", "--format", "csv"}).out,
              HasSubstr("\nadd,AddCustom,"));
  EXPECT_EQ(program.Run({"compare", "ab/a/warm", "ab/a/cold"}).exit_code, 2);
}

TEST(FixedCostCommand, SweepsCasesAndScreensProfiles) {
  const TestProgram program;
  program.Write("add.json", kOneAdd);
  EXPECT_EQ(program.Run({"fixed-cost", "add.json", "--quick", "--out", "costs"}).exit_code, 0);
  const Json gated = program.RunJson({"fixed-cost", "add.json", "--quick", "--baseline", "costs"});
  EXPECT_EQ(gated["cases"][0]["verdict"], "unchanged");
  EXPECT_GT(gated["cases"][0]["fixed_us"], 0);
  const Json further =
      program.RunJson({"fixed-cost", "add.json", "--block-dims", "768", "--baseline", "costs"});
  EXPECT_EQ(further["cases"][0]["fixed_us"], gated["cases"][0]["fixed_us"]);

  program.Write("p.csv", "Name,Duration(us),Block Dim\nrows,500,9304\nfine,500,48\n");
  EXPECT_EQ(program.RunJson({"fixed-cost", "p.csv"})["suspects"].size(), 1);
}

}  // namespace
}  // namespace tilebench
