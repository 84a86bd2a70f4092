#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "tilebench/commands/common/test_program.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

class Exec : public testing::Test {
 protected:
  void SetUp() override {
    if (!loader::ChooseCompiler().traces) GTEST_SKIP() << "this build has no kernel compiler";
  }

  static std::string Source(const std::string& name) {
    return ExamplePath("../../harness/commands/exec/testdata/" + name);
  }
  static std::vector<std::string> Each(const Json& list, const char* key) {
    std::vector<std::string> values;
    for (const Json& item : list) values.push_back(item[key]);
    return values;
  }

  TestProgram program_;
};

TEST_F(Exec, IsItsOwnReproducer) {
  program_.Write("my main.cpp", "int main() { return CODE; }");
  EXPECT_THAT(program_.Run({"exec", "my main.cpp", "--define", "CODE=3", "--", "a b"}).out,
              HasSubstr("reproduce: tilebench exec 'my main.cpp' --define CODE=3 -- 'a b'\n"));
}

TEST_F(Exec, FindsEachFaultOfAHostAtItsLine) {
  const std::map<std::string, std::string> kinds = {{"overrun", "out_of_bounds"},
                                                    {"capacity", "out_of_bounds"},
                                                    {"host-store", "out_of_bounds"},
                                                    {"host-memcpy", "out_of_bounds"},
                                                    {"host-pointer", "out_of_bounds"},
                                                    {"pinned-pointer", "out_of_bounds"},
                                                    {"no-blocks", "illegal_instruction"},
                                                    {"no-launch", "illegal_instruction"},
                                                    {"wrong-free", "illegal_instruction"},
                                                    {"unwritten", "uninitialized_read"},
                                                    {"early-store", "missing_sync"},
                                                    {"early-copy", "missing_sync"},
                                                    {"early-load", "missing_sync"},
                                                    {"early-write", "missing_sync"},
                                                    {"two-streams", "missing_sync"},
                                                    {"early-free", "use_after_free"},
                                                    {"second-free", "use_after_free"},
                                                    {"freed-host", "use_after_free"},
                                                    {"freed-stream", "use_after_free"},
                                                    {"crash", "crash"},
                                                    {"kernel-crash", "crash"},
                                                    {"hang", "timeout"}};
  Json suite = {{"defaults", {{"program", {{"sources", {Source("faults.asc")}}}}}}};
  const auto add = [&](const std::string& fault) {
    suite["cases"].push_back({{"name", fault}, {"program", {{"args", {fault}}}}});
  };
  for (const auto& [fault, kind] : kinds) add(fault);
  add("exit");
  add("none");
  program_.Write("suite.json", suite.dump());
  Json results = program_.RunJson({"run", "suite.json", "--filter", "^(?!hang)"})["cases"];
  results.push_back(
      program_.RunJson({"run", "suite.json", "--filter", "hang", "--timeout", "2"})["cases"][0]);
  ASSERT_EQ(results.size(), suite["cases"].size());

  const std::string source = ReadFile(Source("faults.asc"), kMaxJsonBytes);
  for (const Json& result : results) {
    const std::string fault = result["name"];
    const std::string message = result["message"];
    SCOPED_TRACE(fault);
    EXPECT_EQ(result["status"], fault == "none" ? "pass" : "fail") << message;
    EXPECT_THAT(result["printed"].get<std::string>(), testing::StartsWith("started\n"));
    if (!kinds.contains(fault)) {
      EXPECT_EQ(result["findings"], Json::array());
      EXPECT_EQ(result["launches"].size(), 2);
      EXPECT_EQ(message, fault == "exit" ? "the program exited with 5" : "");
      continue;
    }
    EXPECT_THAT(message, testing::StartsWith(kinds.at(fault) + ": "));
    if (const size_t mark = source.find("// " + fault + '\n'); mark != std::string::npos) {
      const auto line = 1 + std::count(source.begin(), source.begin() + mark, '\n');
      EXPECT_THAT(message, testing::ContainsRegex("faults.asc:" + std::to_string(line) + "(:|$)"));
    }
  }
}

TEST_F(Exec, JoinsSeveralSourcesAndFindsEachKernelsCores) {
  const Json run = program_.RunJson(
      {"exec", Source("main.cc"), Source("kernels.asc"), Source("store.cc"), "--define", "N=16"});
  ASSERT_TRUE(run.contains("cases")) << run;
  const Json& result = run["cases"][0];
  EXPECT_EQ(result["status"], "pass");
  EXPECT_EQ(result["findings"], Json::array());
  EXPECT_EQ(result["printed"], "initialised\n107 108\n16777216 16777216\n");
  EXPECT_THAT(Each(result["launches"], "type"),
              testing::ElementsAre("on_vectors", "on_cubes", "on_both"));
  EXPECT_THAT(Each(result["launches"], "kind"), testing::ElementsAre("vector", "cube", "mix"));
}

TEST_F(Exec, RunsAGoogleTestThroughTheCpuInterface) {
  program_.Write("kernel.cpp", R"(#include "kernel_operator.h"
    extern "C" __global__ __vector__ void by_key(GM_ADDR y) { *y = TILING_KEY_IS(7) ? 70 : 1; })");
  program_.Write("test.cpp", R"(#include <gtest/gtest.h>
    #ifdef __CCE_KT_TEST__
    #include "tikicpulib.h"
    #endif
    extern "C" void by_key(uint8_t* y);
    TEST(ByKey, FollowsTheKey) {
      auto* y = static_cast<uint8_t*>(AscendC::GmAlloc(1));
      AscendC::SetKernelMode(KernelMode::AIV_MODE);
      ICPU_RUN_KF(by_key, 1, y);
      EXPECT_EQ(*y, 1);
      ICPU_SET_TILING_KEY(7);
      const auto wrapper = [](uint8_t* to) { by_key(to); };
      ICPU_RUN_KF(wrapper, 1, y);
      EXPECT_EQ(*y, 70);
      AscendC::GmFree(y);
    })");
  const ProcessResult result = program_.Run({"exec", "test.cpp", "kernel.cpp"});
  EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
  EXPECT_THAT(result.out, HasSubstr("[  PASSED  ] 1 test"));
}

TEST_F(Exec, ServesTheOtherCommandsOrSaysWhyNot) {
  program_.Write("double.asc", ReadFile(ExamplePath("double.asc"), kMaxJsonBytes));
  program_.Write("case.json", R"({"name": "twice", "program": {"sources": ["double.asc"]}})");
  const Json first = program_.RunJson({"run", "case.json", "--out", "run"})["cases"][0];
  EXPECT_EQ(first["compiled"], true);
  const std::string printed = first["printed"];
  EXPECT_NEAR(std::stod(printed.substr(printed.find("in ") + 3)), first["cold_us"], 0.001);
  EXPECT_THAT(program_.Read("run/warm/kernel_details.csv"), HasSubstr(",twice,"));

  const ProcessResult again =
      program_.Run({"exec", "double.asc", "--json", "--", "4096", "--json"});
  const Json second = ParseJson(again.out, "standard output")["cases"][0];
  EXPECT_EQ(second["compiled"], false);
  EXPECT_GT(second["warm_us"], first["warm_us"]);

  const Json ab = program_.RunJson({"ab", "case.json", "--b", "program.args=[32768]"});
  EXPECT_THAT(ab["cases"][0]["moved_lines"].dump(), HasSubstr("DataCopy(tile, part, count);"));
  EXPECT_THAT(program_.Run({"explain", "case.json", "--lines"}).out,
              HasSubstr("17    DataCopy(tile"));
  EXPECT_EQ(program_.Run({"nightly", "case.json", "--history", "nights"}).exit_code, 0);
  EXPECT_EQ(program_.Run({"report", "run", "--no-figures", "--out", "report"}).exit_code, 0);
  for (const char* command : {"tune", "fixed-cost", "triage", "bench", "debug"}) {
    EXPECT_THAT(program_.Run({command, "case.json"}).err, HasSubstr("is a host program, and"));
  }
  EXPECT_THAT(program_.Run({"run", "case.json", "--set", "dtype=float32"}).err,
              HasSubstr("has no meaning beside `program`"));
}

TEST_F(Exec, NamesWhatIsMissingAndTheFileThatWantsIt) {
  const auto refusal = [&](const char* source) {
    program_.Write("p.cpp", source);
    const ProcessResult result = program_.Run({"exec", "p.cpp"});
    EXPECT_EQ(result.exit_code, 2);
    return result.err;
  };
  EXPECT_THAT(refusal("\n#include \"aclnn_add.h\""),
              testing::ContainsRegex("p.cpp:2:.*aclnn_add.h"));
  EXPECT_THAT(refusal("int main() { aclrtLaunchCallback(); }"),
              HasSubstr("p.cpp:1: aclrtLaunchCallback is not declared"));
  EXPECT_THAT(refusal("int Elsewhere();\nint main() { return Elsewhere(); }"),
              HasSubstr("p.cpp:2: undefined reference to `Elsewhere()'"));
}

TEST_F(Exec, FollowsTheVendorsCompilerAndChipWhereAHostsDiffer) {
  program_.Write("k.asc", R"(struct Pair { Pair() = default; int a, b; };
    __global__ __vector__ void k(Pair pair) { AscendC::printf("%d\n", pair.a / pair.b); }
    #include <opdev/fp16_t.h>
    static_assert(op::fp16_t(2048) + op::fp16_t(1) == 2048 && op::fp16_t(2048) + 1 == 2049);
    int main() { k<<<1>>>({7, 0}); })");
  const Json result = program_.RunJson({"exec", "k.asc"})["cases"][0];
  EXPECT_EQ(result["status"], "pass");
  EXPECT_EQ(result["printed"], "7\n");
  EXPECT_THAT(result["findings"].dump(), HasSubstr("a division at k.asc:2"));
}

TEST_F(Exec, ReadsAutoSyncFromTheBuildFileBesideTheSource) {
  program_.Write("k.asc", R"(#include "acl/acl.h"
    __global__ __vector__ void k() {
      const AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 8);
      AscendC::Duplicate(tile, 1.0F, 8);
      AscendC::Add(tile, tile, tile, 8);
    }
    int main() { k<<<1>>>(); })");
  program_.Write("CMakeLists.txt", "# add_compile_options(--cce-auto-sync=off)\n");
  EXPECT_EQ(program_.Run({"exec", "k.asc"}).exit_code, 0);
  program_.Write("CMakeLists.txt", "add_compile_options(--cce-auto-sync=off)\n");
  EXPECT_THAT(program_.Run({"exec", "k.asc"}).out, HasSubstr("missing_sync"));
}

}  // namespace
}  // namespace tilebench
