#include "tilebench/runner/run_suite.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "kernel_operator.h"
#include "tilebench/ops/registry.h"
#include "tilebench/runner/detail/journal.h"
#include "tilebench/runner/interruption.h"
#include "tilebench/runner/test_support.h"
#include "tilebench/runner/worker.h"
#include "tilebench/tensor/npy.h"

namespace tilebench {
namespace {

// addcustom's kernel with a fault planted in its launch.
class SpoiltKernel : public Kernel {
 public:
  SpoiltKernel(std::string name, std::function<void(Launch&)> spoil)
      : name_(std::move(name)), spoil_(std::move(spoil)) {}

  [[nodiscard]] std::string Name() const override { return name_; }
  [[nodiscard]] std::string Summary() const override { return name_; }
  Status CanSupport(const LaunchParam& /*param*/) const override { return Status::OkStatus(); }
  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    Status status = FindOperation("addcustom")->BestKernel(param)->Tile(param, info);
    spoil_(info.launches.at(0));
    return status;
  }

 private:
  std::string name_;
  std::function<void(Launch&)> spoil_;
};

std::shared_ptr<const Kernel> KernelThatOnly(const char* name, void (*entry)()) {
  return std::make_shared<SpoiltKernel>(name,
                                        [=](Launch& launch) { launch.entry = EntryOf(entry); });
}

class SpoiltAdd : public Operation {
 public:
  SpoiltAdd()
      : Operation({std::make_shared<SpoiltKernel>("doubles_x",
                                                  [](Launch& launch) { launch.inputs[1] = "x"; }),
                   KernelThatOnly("idles", [] {}),
                   KernelThatOnly("exits", [] { std::puts("last words"), std::_Exit(0); }),
                   KernelThatOnly("is_killed", [] { std::raise(SIGKILL); }),
                   KernelThatOnly("hangs",
                                  [] {
                                    while (true) pause();
                                  }),
                   std::make_shared<SpoiltKernel>("aborts_at_its_end", [](Launch& launch) {
                     launch.entry = [sound = launch.entry](std::span<uint8_t* const> args) {
                       sound(args);
                       AscendC::printf("reached tile %d\n", 42);
                       std::abort();
                     };
                   })}) {}

  [[nodiscard]] std::string Name() const override { return "test_spoilt_add"; }
  [[nodiscard]] std::string Summary() const override { return Name(); }
  [[nodiscard]] std::vector<ParamSpec> ParamSpecs() const override { return add_->ParamSpecs(); }
  Status InferShape(LaunchParam& param) const override { return add_->InferShape(param); }
  [[nodiscard]] std::vector<Expected> Reference(const LaunchParam& param,
                                                const std::vector<Tensor>& inputs) const override {
    return add_->Reference(param, inputs);
  }

 private:
  std::shared_ptr<const Operation> add_ = FindOperation("addcustom");
};

TILEBENCH_REGISTER_OPERATION(SpoiltAdd);
[[maybe_unused]] const bool kServesAsWorker = (ServeIfWorker(), true);

Case SpoiltCase(const std::string& kernel) {
  return AddCase({"op=test_spoilt_add", "kernel=" + kernel});
}

std::vector<CaseResult> RunAll(const std::vector<Case>& cases, const SuiteOptions& options = {}) {
  return RunSuite(PrepareAll(cases), options);
}

Json WithoutHostTimes(const CaseResult& result) {
  Json json = ToJson(result);
  json.erase("host");
  return json;
}

class Suites : public CaseFolder {};

TEST_F(Suites, TheWorkerGivesWhatThisProcessWouldForAnyThreadCount) {
  const RunOptions options = {
      .fingerprints = true, .written_ranges = true, .keep_outputs = true, .timeline_spans = 100};
  const CaseResult here = RunCase(PreparedCase(AddCase()), options);
  ASSERT_EQ(here.status, CaseStatus::kPass) << here.message;
  for (const int threads : {1, 3}) {
    const CaseResult there = RunAll({AddCase()}, {.run = options, .threads = threads})[0];
    EXPECT_EQ(WithoutHostTimes(there), WithoutHostTimes(here));
    EXPECT_EQ(there.outputs.at(0).Values(), here.outputs.at(0).Values());
    ASSERT_EQ(there.timing.cold[0].timeline.size(), here.timing.cold[0].timeline.size());
    EXPECT_EQ(there.timing.cold[0].timeline.back().end_us,
              here.timing.cold[0].timeline.back().end_us);
    EXPECT_GT(there.host.emulate_s, 0);
  }
}

TEST_F(Suites, ACrashFailsItsOwnCaseAndTheSuiteGoesOn) {
  SuiteOptions options;
  StartWorkerEarly(options);
  const auto results = RunAll({SpoiltCase("exits"), SpoiltCase("is_killed"), AddCase()}, options);
  EXPECT_EQ(results[0].findings.at(0).kind, FindingKind::kCrash);
  EXPECT_THAT(results[0].printed, testing::HasSubstr("last words"));
  EXPECT_THAT(results[1].message, testing::HasSubstr("signal 9"));
  EXPECT_EQ(results[1].status, CaseStatus::kFail);
  EXPECT_TRUE(ToJson(results[1])["warm_us"].is_null());
  EXPECT_EQ(results[2].status, CaseStatus::kPass);
}

TEST_F(Suites, ACrashNamesTheKernelsLastLineAndKeepsWhatItPrinted) {
  const CaseResult result = RunAll({SpoiltCase("aborts_at_its_end")})[0];
  EXPECT_THAT(
      result.message,
      testing::ContainsRegex("signal 6.* vector core of block [0-9]+, after .* at .*:[0-9]+$"));
  EXPECT_THAT(result.printed, testing::HasSubstr("reached tile 42"));
}

TEST_F(Suites, AHangIsStopped) {
  const auto results = RunAll({SpoiltCase("hangs"), SpoiltCase("hangs")}, {.timeout_seconds = 0.1});
  for (const CaseResult& result : results) {
    EXPECT_EQ(result.status, CaseStatus::kFail);
    EXPECT_EQ(result.findings.at(0).kind, FindingKind::kTimeout);
  }
}

TEST_F(Suites, OnlyCheckedValuesPass) {
  const PreparedCase wrong(SpoiltCase("doubles_x"));
  EXPECT_EQ(RunCase(wrong).status, CaseStatus::kFail);
  EXPECT_EQ(RunCase(wrong, {.verify = false}).status, CaseStatus::kUnverified);
  const CaseResult timed = RunCase(wrong, {.timing_only = true});
  EXPECT_EQ(timed.status, CaseStatus::kUnverified);
  EXPECT_EQ(timed.warm_us(), RunCase(wrong).warm_us());
}

TEST_F(Suites, AnAllowedFindingIsAWarning) {
  const RunOptions options = {.timing_only = true};
  const Case idle = SpoiltCase("idles");
  EXPECT_EQ(RunCase(PreparedCase(idle), options).status, CaseStatus::kFail);
  const CaseResult allowed =
      RunCase(PreparedCase(idle.With({"allow_findings=[unwritten_output]"})), options);
  EXPECT_EQ(allowed.status, CaseStatus::kUnverified);
  EXPECT_EQ(allowed.findings.at(0).severity, Severity::kWarning);
}

TEST_F(Suites, FingerprintsTellWhatRanApartFromWhatWasWritten) {
  const auto results = RunAll(
      {AddCase({"tuning.block_dim=1"}), AddCase({"tuning.block_dim=1", "seed=9"}),
       AddCase({"tuning.block_dim=7"}), SpoiltCase("idles")},
      {.run = {.timing_only = true, .fingerprints = true, .written_ranges = true}, .workers = 3});
  EXPECT_EQ(results[0].fingerprint, results[1].fingerprint);
  EXPECT_NE(results[0].fingerprint, results[2].fingerprint);
  EXPECT_EQ(results[0].written_ranges, results[2].written_ranges);
  EXPECT_NE(results[0].written_ranges, results[3].written_ranges);
}

TEST_F(Suites, AJournalResumesOnlyWhatIsUnchangedAndIntact) {
  WriteNpy(Path("x.npy"), Tensor(DType::kFloat16, {4, 1000}));
  const std::vector<Case> cases = {AddCase(), AddCase({"inputs.x=" + Path("x.npy")})};
  const SuiteOptions options = {.journal = Path("journal")};
  const auto first = RunAll(cases, options);
  WriteNpy(Path("x.npy"), Tensor(DType::kFloat32, {4, 1000}));
  const auto second = RunAll(cases, options);
  EXPECT_EQ(ToJson(second[0]), ToJson(first[0]));  // host times and all
  EXPECT_NE(second[1].host.total_s, first[1].host.total_s);

  for (const auto& entry : std::filesystem::directory_iterator(options.journal)) {
    resize_file(entry.path(), entry.file_size() / 2);
  }
  EXPECT_EQ(WithoutHostTimes(RunAll(cases, options)[0]), WithoutHostTimes(first[0]));
}

TEST_F(Suites, AJournalForgetsWhatAnotherTilingGave) {
  WriteFileAtomically(Path("k.cpp"), "__global__ __aicore__ void k(GM_ADDR z, GM_ADDR tiling) {}");
  const Case spec = Load(R"({"op": "custom", "outputs": {"z": {"shape": [8], "dtype": "float32"}},
      "kernel": {"source": "k.cpp", "tiling_command": ["sh", "-c", "cat tiling.json"]}})")
                        .at(0);
  const auto entry_with = [&](const std::string& scale) {
    WriteFileAtomically(
        Path("tiling.json"),
        R"({"tiling": [{"name": "scale", "type": "float32", "value": )" + scale + "}]}");
    return JournalEntry(Path("journal"), PreparedCase(spec), {});
  };
  EXPECT_EQ(entry_with("0.5"), entry_with("0.5"));
  EXPECT_NE(entry_with("0.5"), entry_with("0.25"));
}

TEST_F(Suites, AJournalForgetsWhatAnOlderPluginGave) {
  setenv("TILEBENCH_PLUGINS", Path("plugin.so").c_str(), 1);  // this program never loads it
  const auto entry_with = [&](const char* plugin) {
    WriteFileAtomically(Path("plugin.so"), plugin);
    return JournalEntry(Path("journal"), PreparedCase(AddCase()), {});
  };
  EXPECT_NE(entry_with("old"), entry_with("rebuilt"));
  unsetenv("TILEBENCH_PLUGINS");
}

TEST(SuitesDeathTest, ASignalUnwindsInsteadOfWaitingForTheCase) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    try {
      RunAll({SpoiltCase("hangs")},
             {.on_start = [](const Case&, int64_t, int64_t) { std::raise(SIGTERM); }});
    } catch (const Interruption& interruption) {
      std::_Exit(interruption.signal);
    }
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(SIGTERM), "");
}

}  // namespace
}  // namespace tilebench
