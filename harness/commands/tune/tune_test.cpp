#include "tilebench/commands/tune/tune.h"

#include <algorithm>
#include <map>

#include "tilebench/commands/explain/test_kernel.h"

namespace tilebench {
namespace {

using Cause = DroppedTrial::Cause;

// MODE 0 is slow, and 1 is right and faster. The rest are faster still: 2 subtracts, 3 does not
// wait for its loads, 4 stops half way, and 5 does not compile.
constexpr const char* kAddWithModes = R"(
  static_assert(MODE != 5);
  TBuf<TPosition::VECCALC> buffer; pipe.InitBuffer(buffer, 4096);
  LocalTensor<half> ub = buffer.Get<half>();
  for (int at = 0; at < (MODE == 4 ? length / 2 : length); at += 1024) {
    DataCopy(ub, x[at], 1024); DataCopy(ub[1024], y[at], 1024);
    if (MODE != 3) PipeBarrier<PIPE_ALL>();
    if (MODE == 2) Sub(ub, ub, ub[1024], 1024); else Add(ub, ub, ub[1024], 1024);
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < (MODE == 0 ? 3 : MODE == 1 ? 2 : 1); ++i) {
      DataCopy(z[at], ub, 1024); PipeBarrier<PIPE_ALL>();
    }
  })";

class TuneTest : public UserKernelTest {
 protected:
  TunedCase TuneModes(const std::string& modes, const std::vector<std::string>& settings = {}) {
    const std::string keys = fmt::format(R"("knobs": {{"MODE": {}}}, {})", modes, Args(8192));
    return Tune(Prepare(kAddWithModes, 8192, keys, settings), {}, {.knobs = {"MODE"}});
  }

  static std::map<int64_t, Cause> DroppedModes(const TunedCase& tuned) {
    std::map<int64_t, Cause> causes;
    for (const DroppedTrial& trial : tuned.dropped) causes[trial.given.at("MODE")] = trial.cause;
    return causes;
  }
};

TEST_F(TuneTest, DropsEveryFasterTuningThatIsWrong) {
  const TunedCase tuned = TuneModes("[0,1,2,3,4,5]", {R"(allow_findings=["unwritten_output"])"});
  EXPECT_EQ(tuned.result.status, CaseStatus::kPass);
  EXPECT_EQ(tuned.best.taken.at("MODE"), 1);
  EXPECT_TRUE(tuned.exhaustive);
  EXPECT_EQ(DroppedModes(tuned), (std::map<int64_t, Cause>{{2, Cause::kWrongValues},
                                                           {3, Cause::kFindings},
                                                           {4, Cause::kFindings},
                                                           {5, Cause::kRefused}}));
}

TEST_F(TuneTest, DropsATuningThatWritesOtherRanges) {
  const TunedCase tuned = TuneModes("[4,1]", {R"(allow_findings=["unwritten_output"])"});
  EXPECT_EQ(DroppedModes(tuned), (std::map<int64_t, Cause>{{1, Cause::kOtherOutput}}));
}

TEST_F(TuneTest, KeepsTheStartIfNothingRightIsFaster) {
  const TunedCase tuned = TuneModes("[1,0,2]");
  EXPECT_EQ(tuned.result.status, CaseStatus::kPass);
  EXPECT_EQ(tuned.best.taken.at("MODE"), 1);
  EXPECT_EQ(tuned.gain, 0);
}

TEST_F(TuneTest, FailsIfTheStartIsWrong) {
  EXPECT_TRUE(TuneModes("[3,1]").result.failed());
  EXPECT_TRUE(TuneModes("[2,1]").result.failed());
}

TEST_F(TuneTest, WithoutAReferenceTheBitsMustStay) {
  const std::string tensor = R"({"shape":[8192],"dtype":"float16"})";
  const TunedCase tuned = TuneModes("[0,1,2]", {"op=custom", "params=null", "inputs.x=" + tensor,
                                                "inputs.y=" + tensor, "outputs.z=" + tensor});
  EXPECT_EQ(tuned.result.status, CaseStatus::kUnverified);
  EXPECT_EQ(tuned.best.taken.at("MODE"), 1);
  EXPECT_EQ(DroppedModes(tuned), (std::map<int64_t, Cause>{{2, Cause::kWrongValues}}));
}

TEST(Tune, KeepsToItsBudgetAndIgnoresTheThreadCount) {
  const PreparedCase poor(
      AddCase({"params.shape=[512,1024]", "tuning.block_dim=2", "tuning.buffers=1"}));
  const TunedCase one = Tune(poor, {.threads = 1}, {.budget = 25});
  const TunedCase three = Tune(poor, {.threads = 3}, {.budget = 25});
  EXPECT_EQ(one.runs, 25);
  EXPECT_FALSE(one.exhaustive);
  EXPECT_GT(one.gain, 0.5);
  EXPECT_TRUE(std::ranges::equal(one.ranked, three.ranked, {}, &Trial::taken, &Trial::taken));
}

TEST(Tune, IsNeverWorseThanTheKernelsDefaults) {
  const Case usual = AddCase({"params.shape=[512,1024]"});
  const double usual_us = RunCase(PreparedCase(usual), {.timing_only = true}).warm_us();
  const PreparedCase poor(usual.WithTuning({{kBlockDim, 2}, {"buffers", 1}, {"tile_length", 256}}));
  EXPECT_LE(Tune(poor, {}, {.budget = 1}).best.warm_us, usual_us);
  EXPECT_LE(Tune(poor, {}, {.budget = 3}).best.warm_us, usual_us);
}

TEST(Tune, KeepsTheKnobsThatItIsNotToVary) {
  const PreparedCase poor(
      AddCase({"params.shape=[512,1024]", "tuning.block_dim=2", "tuning.buffers=1"}));
  for (const Trial& trial : Tune(poor, {}, {.knobs = {"buffers"}}).ranked) {
    EXPECT_EQ(trial.taken.at(kBlockDim), 2);
  }
}

TEST(Tune, TheTunedCaseReproducesItsTime) {
  for (const PreparedCase& prepared : PrepareAll(LoadCases({{"smoke"}}))) {
    const TunedCase tuned = Tune(prepared, {}, {.budget = 4});
    EXPECT_EQ(tuned.result.status, CaseStatus::kPass) << prepared.spec().name();
    EXPECT_EQ(tuned.result.warm_us(), tuned.best.warm_us) << prepared.spec().name();
    EXPECT_EQ(tuned.spec.name(), prepared.spec().name());
  }
}

TEST(Tune, RefusesAnUnknownKnob) {
  EXPECT_THAT([] { Tune(PreparedCase(AddCase()), {}, {.knobs = {"bufers"}}); },
              IsRefusedWith("did you mean 'buffers'"));
}

}  // namespace
}  // namespace tilebench
