#include <gmock/gmock.h>

#include "tilebench/base/host_memory.h"
#include "tilebench/commands/common/test_program.h"
#include "tilebench/tensor/npy.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

class RunCommandTest : public testing::Test, protected TestProgram {
 protected:
  using TestProgram::Run;

  void SetUp() override {
    Write("adds.json", R"({"name": "add", "op": "addcustom",
                           "sweep": {"params.shape": [[17], [5000], [300, 300]]}})");
  }
  // A case whose values differ from those that it expects.
  void WriteWrongCase(const std::string& name) {
    WriteNpy(Path("z.npy"), Tensor::FromValues(DType::kFloat16, {2}, {100, 200}));
    Write("wrong.json", Json{{"name", name},
                             {"op", "addcustom"},
                             {"params", {{"shape", {2}}}},
                             {"outputs", {{"z", {{"expected", "z.npy"}}}}}}
                            .dump());
  }
};

TEST_F(RunCommandTest, TheSmokeSuitePassesAndLabelsItsTimes) {
  const ProcessResult run = Run({"run", "smoke"});
  EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("pass (derived)"));
  EXPECT_THAT(run.out, HasSubstr("modelled"));
  EXPECT_THAT(run.out, HasSubstr("* uncalibrated"));
  EXPECT_THAT(run.out, HasSubstr("run folder: results/"));
}

TEST_F(RunCommandTest, WritesTheRunFolderThatItPrints) {
  const ProcessResult run =
      Run({"run", "adds.json", "--filter", "17$", "--dump", "--out", "out", "--json"});
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(run.out, Read("out/run.json"));
  const Json cases = ParseJson(run.out, "output")["cases"];
  ASSERT_EQ(cases.size(), 1);
  EXPECT_EQ(cases[0]["status"], "pass");
  EXPECT_LE(cases[0]["warm_us"], cases[0]["cold_us"]);
  for (const std::string state : {"warm", "cold"}) {
    EXPECT_THAT(Read("out/" + state + "/kernel_details.csv"), HasSubstr("add_shape17/"));
    EXPECT_THAT(Read("out/" + state + "/trace_view.json"), HasSubstr("add_shape17/"));
  }
  const auto dumped = [&](const std::string& name) {
    return ReadNpy(Path("out/tensors/add_shape17/" + name + ".npy"));
  };
  EXPECT_EQ(dumped("z.ref").At(16), dumped("x").At(16) + dumped("y").At(16));
  EXPECT_EQ(dumped("z").Values(), dumped("z.ref").As(DType::kFloat16).Values());
  EXPECT_EQ(Run({"run", "adds.json", "--out", "out"}).exit_code, 2);
}

TEST_F(RunCommandTest, AFailingCaseStopsNoOtherAndPrintsCommandsThatWork) {
  WriteWrongCase("../it's \x1b[2J");
  const ProcessResult run = Run({"run", "wrong.json", "adds.json", "--dump", "--out", "out"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.out, HasSubstr("3 passed, 1 failed"));
  EXPECT_THAT(run.out, HasSubstr("tilebench triage wrong.json --filter"));
  EXPECT_THAT(run.out, testing::Not(HasSubstr("\x1b")));
  EXPECT_TRUE(exists(Path("out/tensors/%2E.%2Fit's %1B[2J/z.npy")));

  const size_t start = run.out.find("tilebench run wrong.json --filter");
  const std::string command = run.out.substr(start, run.out.find('\n', start) - start);
  const ProcessResult again =
      RunProcess({"sh", "-c", "PATH=$0:$PATH; " + command, InstallRoot()}, {.folder = Path("")});
  EXPECT_EQ(again.exit_code, 1);
  EXPECT_THAT(again.out, HasSubstr(command));
}

TEST_F(RunCommandTest, BadInputAnywhereStopsEverythingBeforeAnyWork) {
  Write("bad.json",
        R"({"op": "addcustom", "params": {"shape": [8]}, "inputs": {"x": "absent.npy"}})");
  const ProcessResult run = Run({"run", "adds.json", "bad.json", "--out", "out", "--json"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("bad.json"));
  EXPECT_THAT(ParseJson(run.out, "output")["error"].get<std::string>(), HasSubstr("inputs.x"));
  EXPECT_FALSE(exists(Path("out")));
}

TEST_F(RunCommandTest, ACaseLargerThanMemoryIsRefused) {
  const ProcessResult run = Run({"run", "--set", "op=addcustom", "--set",
                                 "params.shape=[" + std::to_string(HostMemoryBytes() / 8) + "]"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("tensors need"));
}

TEST_F(RunCommandTest, MergedShardsEqualOneRun) {
  WriteWrongCase("wrong");
  const auto run = [&](const std::string& out, std::vector<std::string> more) {
    more.insert(more.begin(), {"run", "adds.json", "wrong.json", "--dump", "--out", out});
    return Run(more);
  };
  run("whole", {});
  run("a", {"--shard", "0/2"});
  run("b", {"--shard", "1/2"});
  EXPECT_EQ(Run({"merge", "b", "a", "--out", "merged"}).exit_code, 1);
  for (const std::string file :
       {"warm/kernel_details.csv", "cold/kernel_details.csv", "cold/trace_view.json",
        "tensors/wrong/z.npy", "tensors/add_shape300x300/z.npy"}) {
    EXPECT_TRUE(Read("merged/" + file) == Read("whole/" + file)) << file;
  }
  const auto results = [&](const std::string& folder) {
    Json cases = ReadJsonFile(Path(folder + "/run.json"))["cases"];
    for (Json& each : cases) each.erase("host");
    return cases;
  };
  EXPECT_EQ(results("merged"), results("whole"));

  run("other", {"--shard", "1/2", "--set", "dtype=float32"});
  EXPECT_THAT(Run({"merge", "a"}).err, HasSubstr("missing: 1/2"));
  EXPECT_THAT(Run({"merge", "a", "b", "a"}).err, HasSubstr("shard 0/2 is given twice"));
  EXPECT_THAT(Run({"merge", "a", "other"}).err, HasSubstr("not shards of one run"));
  EXPECT_EQ(Run({"merge", "whole"}).exit_code, 2);
}

// The file is stretched with zeros, so a reader that takes its length complains of those instead.
TEST_F(RunCommandTest, AStoredRunMayBeLongerThanACaseFile) {
  Run({"run", "adds.json", "--shard", "0/1", "--out", "long"});
  resize_file(Path("long/run.json"), kMaxJsonBytes + 1);
  for (const char* command : {"summary", "report", "merge"}) {
    EXPECT_THAT(Run({command, "long"}).err, HasSubstr("binary data")) << command;
  }
  EXPECT_THAT(Run({"run", "long/run.json"}).err, HasSubstr("limit of 256 MiB"));

  resize_file(Path("long/run.json"), kMaxResultBytes + 1);
  EXPECT_THAT(Run({"summary", "long"}).err, HasSubstr("limit of 2 GiB"));
}

TEST_F(RunCommandTest, BenchGivesHostSamplesWithTheModelledTimesAsCounters) {
  WriteWrongCase("wrong");
  const Json modelled = RunJson({"run", "adds.json", "--filter", "17"})["cases"][0];
  const Json report = RunJson({"bench", "adds.json", "wrong.json", "--filter", "17|5000|wrong",
                               "--repetitions", "2", "--min-time", "0.001"});
  EXPECT_EQ(report["benchmarks"].back()["family_index"], 3);
  std::vector<double> device_us;
  for (const Json& row : report["benchmarks"]) {
    if (row["run_type"] != "iteration" || row["family_index"] > 1) continue;
    EXPECT_GT(row["real_time"], 0);
    device_us.push_back(row["device_us"]);
  }
  const auto warm = testing::DoubleEq(modelled["warm_us"]);
  const auto cold = testing::DoubleEq(modelled["cold_us"]);
  EXPECT_THAT(device_us, testing::ElementsAre(warm, warm, cold, cold));
  EXPECT_EQ(report["failed"][0]["name"], "wrong");
}

}  // namespace
}  // namespace tilebench
