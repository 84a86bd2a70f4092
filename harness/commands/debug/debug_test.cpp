#include <gmock/gmock.h>

#include "tilebench/commands/common/test_program.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"

namespace tilebench {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class DebugSession : public testing::Test {
 protected:
  void SetUp() override {
    if (!loader::ChooseCompiler().traces) GTEST_SKIP() << "this build has no kernel compiler";
    program_.Write("my kernel/k.cpp", R"(using namespace AscendC;
      __global__ __aicore__ void k(__gm__ float* y, int fault) {
        const int block = GetBlockIdx();
        const LocalTensor<float> tile(TPosition::VECCALC, 64, 8);
        GlobalTensor<float> out;
        out.SetGlobalBuffer(y, 32);
        Duplicate(tile, block + 0.5f, 8);
        if (fault != 1 || block != 2) PipeBarrier<PIPE_ALL>();
        DataCopy(out[8 * block + (fault == 2 ? 64 : 0)], tile, 8);
        if (fault == 3) __builtin_trap();
      })");
  }

  // `typed` is what the user tells gdb.
  [[nodiscard]] ProcessResult Debug(int fault, std::vector<std::string> words,
                                    const std::string& typed) const {
    program_.Write("case.json",
                   R"({"op": "custom", "outputs": {"y": {"shape": [32], "dtype": "float32"}},
        "kernel": {"source": "my kernel/k.cpp", "block_dim": 4, "args": ["y", {"type": "int32", "value": )" +
                       std::to_string(fault) + "}]}}");
    words.insert(words.begin(), {"debug", "case.json"});
    return program_.Run(words, typed);
  }

  TestProgram program_;
};

TEST_F(DebugSession, StopsAtALineOnTheChosenBlockAndPrintsTensors) {
  const ProcessResult result =
      Debug(0, {"--block", "3", "--break", "k.cpp:9"}, "print tile\nprint block\n");
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("LocalTensor of 8 at UB + 64 = {3.5, 3.5, 3.5"));
  EXPECT_THAT(result.out, HasSubstr("$2 = 3"));
  EXPECT_THAT(Debug(0, {"--block", "4"}, "").err, HasSubstr("blocks 0 to 3"));
}

TEST_F(DebugSession, FailsIfTheKernelDiesOfASignal) {
  const ProcessResult crash = Debug(3, {"--json"}, "");
  EXPECT_EQ(crash.exit_code, 1) << crash.err;
  EXPECT_THAT(crash.out, HasSubstr("error: crash: the kernel died of SIG"));

  // gdb gets no chance to stop at this one.
  const ProcessResult killed = Debug(0, {"--json"}, "signal SIGKILL\n");
  EXPECT_EQ(killed.exit_code, 1) << killed.err;
  EXPECT_THAT(killed.out, HasSubstr("died of signal 9"));
}

TEST_F(DebugSession, DoesNotPassIfGdbNeverStartsTheKernel) {
  EXPECT_EQ(Debug(0, {}, "").exit_code, 0);
  program_.Write("bin/gdb", "#!/bin/sh\necho 'ptrace: Operation not permitted' >&2\n");
  permissions(program_.Path("bin/gdb"), std::filesystem::perms::owner_all);
  const ProcessResult result =
      program_.Run({"debug", "case.json"}, "",
                   {"PATH=" + program_.Path("bin").string() + ':' + std::getenv("PATH")});
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.err, HasSubstr("gdb did not start the kernel"));
}

TEST_F(DebugSession, StopsInTheKernelAtAFaultOrAHazard) {
  const ProcessResult fault = Debug(2, {}, "print block\n");
  EXPECT_EQ(fault.exit_code, 1);
  EXPECT_THAT(fault.err, HasSubstr("error: out_of_bounds: DataCopy at k.cpp:9"));
  EXPECT_THAT(fault.out, ContainsRegex("k.cpp:9.*DataCopy.*\\$1 = 0"));

  const ProcessResult hazard = Debug(1, {}, "print block\nprint out\n");
  EXPECT_EQ(hazard.exit_code, 1);
  EXPECT_THAT(hazard.err, HasSubstr("error: missing_sync: DataCopy at k.cpp:9"));
  EXPECT_THAT(hazard.out, ContainsRegex("\\$1 = 2.*GlobalTensor of 32 = .0.5"));
}

}  // namespace
}  // namespace tilebench
