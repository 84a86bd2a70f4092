#include <gmock/gmock.h>

#include <cstdlib>
#include <future>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

class CacheCommand : public testing::Test {
 protected:
  CacheCommand() {
    program_.Write("k.cpp", R"(__global__ __aicore__ void k(GM_ADDR z, int fault) {
      if (fault == 1) *(volatile int*)(1L << 46) = 1;
      for (volatile int spin = fault == 2; spin;) {}
      AscendC::GlobalTensor<int32_t> out;
      out.SetGlobalBuffer((__gm__ int32_t*)z);
      out.SetValue(0, 1);
    })");
    program_.Write("case.json",
                   R"({"op": "custom", "outputs": {"z": {"shape": [1], "dtype": "int32"}},
      "kernel": {"source": "k.cpp", "args": ["z", {"type": "int32", "value": 0}]}})");
  }
  ~CacheCommand() override { unsetenv("TILEBENCH_CXX"); }

  [[nodiscard]] bool RunCompiles(const std::string& out) const {
    const Json result = program_.RunJson({"run", "case.json", "--out", out})["cases"][0];
    EXPECT_EQ(result["status"], "unverified") << result;
    return result["compiled"];
  }
  [[nodiscard]] size_t Entries() const { return program_.RunJson({"cache"})["kernels"].size(); }

  TestProgram program_;
};

TEST_F(CacheCommand, EightProcessesThatMissAtOnceCompileOnce) {
  std::vector<std::future<bool>> runs(8);
  for (size_t i = 0; i < runs.size(); ++i) {
    runs[i] = std::async(std::launch::async,
                         [this, i] { return RunCompiles("out" + std::to_string(i)); });
  }
  EXPECT_EQ(std::ranges::count_if(runs, [](std::future<bool>& run) { return run.get(); }), 1);
  EXPECT_EQ(Entries(), 1);
  EXPECT_THAT(program_.Run({"cache", "--clear"}).out, testing::HasSubstr("1 compiled kernel"));
  EXPECT_EQ(Entries(), 0);
}

TEST_F(CacheCommand, ABuildKilledHalfwayLeavesNothingThatIsServed) {
  // This compiler writes part of the shared object, and kills the tilebench that started it.
  program_.Write("compiler", R"(#!/bin/sh
    for last; do :; done
    case "$*" in *-shared*) if rm armed; then echo half > "$last"; kill -9 $PPID; exit 1; fi;; esac
    exec c++ "$@")");
  program_.Write("armed", "");
  std::filesystem::permissions(program_.Path("compiler"), std::filesystem::perms::owner_all);
  setenv("TILEBENCH_CXX", program_.Path("compiler").c_str(), 1);
  EXPECT_EQ(program_.Run({"run", "case.json", "--out", "killed"}).signal, 9);
  EXPECT_EQ(Entries(), 0);
  EXPECT_TRUE(RunCompiles("first"));
  EXPECT_FALSE(RunCompiles("second"));
}

TEST_F(CacheCommand, AKernelThatCrashesOrHangsFailsOnlyItsOwnCase) {
  Json suite = {{"defaults", ReadJsonFile(program_.Path("case.json"))}};
  for (const int fault : {1, 2, 0}) {
    Json kernel = suite["defaults"]["kernel"];
    kernel["args"][1]["value"] = fault;
    suite["cases"].push_back({{"name", "fault" + std::to_string(fault)}, {"kernel", kernel}});
  }
  program_.Write("suite.json", FormatJson(suite));
  const Json cases = program_.RunJson({"run", "suite.json", "--timeout", "2"})["cases"];
  EXPECT_EQ(cases[0]["findings"][0]["kind"], "crash");
  EXPECT_EQ(cases[1]["findings"][0]["kind"], "timeout");
  EXPECT_EQ(cases[2]["status"], "unverified");
}

}  // namespace
}  // namespace tilebench
