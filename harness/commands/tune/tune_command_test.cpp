#include <gmock/gmock.h>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

constexpr const char* kSlowAdd =
    R"({"name": "slow", "op": "addcustom", "params": {"shape": [512, 1024]},
                                     "tuning": {"buffers": 1, "block_dim": 4}})";

TEST(ExplainCommand, PrintsEverySection) {
  const TestProgram program;
  program.Write("add.json", kSlowAdd);
  const ProcessResult text = program.Run({"explain", "add.json"});
  EXPECT_EQ(text.exit_code, 0);
  for (const char* words :
       {"tiles_per_block=", "critical path", "roofline", "4 of 48 vector cores", "of 192 KiB",
        "GM -> UB 2 MiB", "L2 hits", "double the buffers", "set tuning.block_dim=", "modelled"}) {
    EXPECT_THAT(text.out, HasSubstr(words));
  }
  const Json document = program.RunJson({"explain", "add.json", "--quick"});
  EXPECT_EQ(document["format"], 1);
  const Json& launch = document["cases"][0]["launches"][0];
  EXPECT_EQ(launch["buffers"][0]["capacity_bytes"], 192 << 10);
  EXPECT_EQ(launch["memory"]["warm"]["l2_hit_rate"], 1.0);
  EXPECT_EQ(launch["memory"]["cold"]["l2_hit_rate"], 0.0);
  EXPECT_EQ(document["cases"][0]["advice"][0]["kind"], "double_buffering");
}

TEST(ExplainCommand, LabelsADspUncalibrated) {
  const ProcessResult text =
      TestProgram().Run({"explain", "--quick", "--set", "op=conv2d_backprop_input_fusion", "--set",
                         "params.input=[1,16,16,32]", "--set", "params.weight=[32,3,3,32]"});
  EXPECT_THAT(text.out, HasSubstr("mt7004 (uncalibrated)"));
  EXPECT_THAT(text.out, HasSubstr("private memory ["));
}

TEST(ExplainCommand, KeepsAKernelsPrintingOutOfTheDocument) {
  const TestProgram program;
  program.Write("k.cpp", R"(#include <cstdio>
                            extern "C" void k(unsigned char*, unsigned char*, unsigned char*) { std::puts("hi"); })");
  program.Write("k.json",
                R"({"op": "addcustom", "params": {"shape": [16]}, "kernel": {"source": "k.cpp"},
                              "allow_findings": ["unwritten_output"]})");
  EXPECT_EQ(program.RunJson({"explain", "k.json", "--quick"})["cases"][0]["launches"].size(), 1);
}

TEST(TuneCommand, WritesASuiteThatRunsFromAnotherFolder) {
  const TestProgram program;
  program.Write("add.json", kSlowAdd);
  ASSERT_EQ(program.Run({"run", "add.json", "--dump", "--out", "first"}).exit_code, 0);
  const Json tuned =
      program.RunJson({"tune", "add.json", "--budget", "12", "--out", "a/b/best.json", "--set",
                       "inputs.x=first/tensors/slow/x.npy"});
  EXPECT_GT(tuned["cases"][0]["gain"], 0.3);
  EXPECT_THAT(program.Read("a/b/best.json"), HasSubstr("../../first/tensors/slow/x.npy"));
  const Json run = program.RunJson({"run", "a/b/best.json"});
  EXPECT_EQ(run["cases"][0]["status"], "pass");
  EXPECT_EQ(run["cases"][0]["warm_us"], tuned["cases"][0]["best"]["warm_us"]);
}

TEST(TuneCommand, MinimisesTheColdTimeIfAsked) {
  const TestProgram program;
  program.Write("add.json", kSlowAdd);
  const Json document = program.RunJson({"tune", "add.json", "--budget", "4", "--cache", "cold"});
  EXPECT_EQ(document["cache"], "cold");
  const Json& tuned = document["cases"][0];
  EXPECT_EQ(tuned["gain"],
            1 - tuned["best"]["cold_us"].get<double>() / tuned["start"]["cold_us"].get<double>());
}

TEST(TuneCommand, OverwritesOnlyIfAsked) {
  const TestProgram program;
  program.Write("add.json", kSlowAdd);
  for (const char* out : {"add.json", ".", "add.json/inside.json"}) {
    EXPECT_EQ(program.Run({"tune", "add.json", "--out", out}).exit_code, 2) << out;
  }
  EXPECT_EQ(program.Read("add.json"), kSlowAdd);
  EXPECT_TRUE(
      program.Run({"tune", "add.json", "--out", "add.json", "--overwrite", "--budget", "2"}).ok());
  EXPECT_THAT(program.Read("add.json"), HasSubstr("tile_length"));
}

}  // namespace
}  // namespace tilebench
