#pragma once

#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <string>
#include <vector>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {

// For tests: a git repository in a folder of a TestProgram's, with a small kernel.
class TestRepository {
 public:
  // z = x + y over 8192 elements. The Adds of 0 change no value, and read alike on purpose.
  static constexpr const char* kKernel = R"(#include "kernel_operator.h"
#include "steps.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z) {
  GlobalTensor<half> xs, ys, zs;
  xs.SetGlobalBuffer((__gm__ half*)x), ys.SetGlobalBuffer((__gm__ half*)y);
  zs.SetGlobalBuffer((__gm__ half*)z);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 32768);
  LocalTensor<half> t = buffer.Get<half>();
  DataCopy(t, xs, 8192), DataCopy(t[8192], ys, 8192);
  PipeBarrier<PIPE_ALL>();
  Adds(t, t, half(0), 8192);
  Add(t, t, t[8192], 8192);
  Adds(t, t, half(0), 8192);
  Finish(t);
  PipeBarrier<PIPE_ALL>();  // before the store
  DataCopy(zs, t, 8192);
}
)";
  static constexpr const char* kHeader = R"(#pragma once
__aicore__ inline void Finish(const AscendC::LocalTensor<half>& t) {
  for (int i = 0; i < 8; ++i) AscendC::Muls(t, t, half(1), 8192);
}
)";

  // `folder` is empty for the working directory, or ends in a slash.
  explicit TestRepository(const TestProgram& program, std::string folder = "")
      : program_(program), folder_(std::move(folder)) {
    create_directories(program_.Path(folder_));
    Git({"init", "-q"});
  }

  std::string Git(std::vector<std::string> words) const {
    words.insert(words.begin(), {"git", "-c", "user.name=Ada", "-c", "user.email=ada@example.org",
                                 "-c", "protocol.file.allow=always"});
    const ProcessResult git = RunProcess(
        words, {.folder = program_.Path(folder_),
                .environment = {"GIT_CONFIG_GLOBAL=/dev/null", "GIT_DIR", "GIT_INDEX_FILE"}});
    EXPECT_TRUE(git.ok()) << git.err;
    return boost::trim_copy(git.out);
  }

  // Replaces the last `from` in the file.
  void Edit(const std::string& file, const std::string& from, const std::string& to) const {
    const std::string text = program_.Read(folder_ + file);
    EXPECT_THAT(text, testing::HasSubstr(from));
    program_.Write(folder_ + file, boost::replace_last_copy(text, from, to));
  }

  // Commits all that is not ignored, and gives the hash.
  std::string Commit(const std::string& subject) const {
    Git({"add", "-A"});
    Git({"commit", "-q", "--allow-empty", "-m", subject});
    return Git({"rev-parse", "HEAD"});
  }

 private:
  const TestProgram& program_;
  std::string folder_;
};

}  // namespace tilebench
