#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/commands/ab/ab.h"
#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

// z = x + y, with faults and extra work that its arguments switch on.
constexpr std::string_view kAddSource = R"(
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, int32_t length,
                                          int32_t setups, int32_t passes, int32_t subtract) {
  constexpr int32_t kTile = 1024;
  TPipe pipe;
  TBuf<TPosition::VECCALC> memory;
  pipe.InitBuffer(memory, 3 * kTile * sizeof(float));
  LocalTensor<float> a = memory.Get<float>(), b = a[kTile], c = b[kTile];
  GlobalTensor<float> gx, gy, gz;
  gx.SetGlobalBuffer((__gm__ float*)x);
  gy.SetGlobalBuffer((__gm__ float*)y);
  gz.SetGlobalBuffer((__gm__ float*)z);
  for (int i = 0; i < setups; ++i) {
    Duplicate(c, 0.0f, kTile);
    PipeBarrier<PIPE_ALL>();
  }
  const int32_t tiles = length / kTile / GetBlockNum();  // drops a remainder
  for (int32_t tile = GetBlockIdx() * tiles; tile < (GetBlockIdx() + 1) * tiles; ++tile) {
    DataCopy(a, gx[tile * kTile], kTile);
    DataCopy(b, gy[tile * kTile], kTile);
    for (int i = 0; i < passes; ++i) {
      PipeBarrier<PIPE_ALL>();
      subtract ? Sub(c, a, b, kTile) : Add(c, a, b, kTile);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(gz[tile * kTile], c, kTile);
    PipeBarrier<PIPE_ALL>();
  }
})";

struct AddVariant {
  int setups = 0;
  int passes = 1;
  bool subtract = false;
  bool verified = true;
  int tiles = 96;
  int block_dim = 48;
};

Case SweptAddCase(const AddVariant& variant) {
  static const TemporaryFolder folder;
  WriteFileAtomically(folder.path() / "add.cpp", kAddSource);
  setenv("TILEBENCH_CACHE", (folder.path() / "cache").c_str(), 1);
  const int length = variant.tiles * 1024;
  Json args = {"x", "y", "z"};
  for (const int value : {length, variant.setups, variant.passes, int{variant.subtract}}) {
    args.push_back({{"type", "int32"}, {"value", value}});
  }
  Json definition = {{"name", "add"},
                     {"op", "addcustom"},
                     {"dtype", "float32"},
                     {"params", {{"shape", {length}}}}};
  if (!variant.verified) {
    const Json tensor = {{"shape", {length}}, {"dtype", "float32"}};
    definition = {{"name", "add"},
                  {"op", "custom"},
                  {"inputs", {{"x", tensor}, {"y", tensor}}},
                  {"outputs", {{"z", tensor}}}};
  }
  definition["kernel"] = {
      {"source", "add.cpp"}, {"entry", "add"}, {"block_dim", variant.block_dim}, {"args", args}};
  return {definition, "test", folder.path()};
}

AbResult Ab(const AddVariant& a, const AddVariant& b) {
  return RunAb(PairArms({SweptAddCase(a)}, {SweptAddCase(b)}));
}

TEST(Ab, TheFasterOfTwoRightArmsWins) {
  const AbResult result = Ab({.passes = 9}, {});
  EXPECT_EQ(result.comparison.verdict, TimingVerdict::kImprovement);
  EXPECT_EQ(result.winner, 'B');
  EXPECT_EQ(result.cases[0].differing_elements, 0);
  EXPECT_FALSE(result.cases[0].ran_the_same());
  EXPECT_FALSE(result.failed());
  EXPECT_THAT(result.comparison.rows[0].explanation, HasSubstr("aiv_vec"));
  ASSERT_FALSE(result.cases[0].moved_lines.empty());
  EXPECT_THAT(result.cases[0].moved_lines[0].line.text, HasSubstr("Add(c, a, b, kTile)"));
  EXPECT_LT(result.cases[0].guesses->share, 0.5);
  EXPECT_TRUE(Ab({}, {.passes = 9}).failed());
}

TEST(Ab, AWrongArmNeverWins) {
  for (const AbResult& result :
       {Ab({.passes = 9}, {.subtract = true}), Ab({.subtract = true}, {.passes = 9})}) {
    EXPECT_EQ(result.comparison.verdict, TimingVerdict::kUnresolved);
    EXPECT_EQ(result.winner, 0);
    EXPECT_GT(result.cases[0].differing_elements, result.cases[0].elements * 0.99);
    EXPECT_TRUE(result.failed());
  }
}

TEST(Ab, AnUnverifiedArmNeverWins) {
  const AbResult result = Ab({.passes = 9, .verified = false}, {.verified = false});
  EXPECT_EQ(result.comparison.verdict, TimingVerdict::kUnresolved);
  EXPECT_THAT(result.comparison.reason, HasSubstr("unverified"));
}

TEST(Ab, CallsOutArmsThatRanTheSameThing) {
  const AbResult result =
      RunAb(PairArms({SweptAddCase({})}, {SweptAddCase({}).With({"name=other", "seed=9"})}));
  EXPECT_TRUE(result.cases[0].ran_the_same());
  EXPECT_THAT(result.comparison.notes.at(0), HasSubstr("ran the same thing"));
}

TEST(Ab, RefusesArmsOfDifferentProblems) {
  EXPECT_THROW(PairArms({SweptAddCase({})}, {SweptAddCase({.tiles = 48})}), InputError);
  EXPECT_THROW(
      PairArms({SweptAddCase({})}, {SweptAddCase({}), SweptAddCase({}).With({"name=more"})}),
      InputError);
}

std::vector<FixedCostCase> Swept(AddVariant variant, const FixedCostOptions& options = {
                                                         .verify = false, .quick = true}) {
  variant.tiles = 48 * 64;
  return SweepFixedCost(PrepareAll({SweptAddCase(variant)}), {}, options);
}

TEST(FixedCost, SetUpWorkTripsTheGateThoughTheTotalHardlyMoves) {
  const std::vector<FixedCostCase> before = Swept({});
  const std::vector<FixedCostCase> after = Swept({.setups = 4});
  EXPECT_LT(after[0].Usual().us / before[0].Usual().us, 1.01);
  EXPECT_EQ(GateFixedCost(after, BaselineOf(before))[0].verdict, FixedCostVerdict::kRegression);
  EXPECT_THAT(GateFixedCost(after, BaselineOf(before))[0].message, HasSubstr("at add.cpp:16 +"));
  EXPECT_EQ(GateFixedCost(before, BaselineOf(before))[0].message, "neither cost moved");
  EXPECT_EQ(GateFixedCost(before, BaselineOf(after))[0].verdict, FixedCostVerdict::kImprovement);
  EXPECT_EQ(GateFixedCost(Swept({.passes = 5}), BaselineOf(before))[0].verdict,
            FixedCostVerdict::kPerElementRegression);
  EXPECT_EQ(GateFixedCost(before, {})[0].verdict, FixedCostVerdict::kAdded);

  const TemporaryFolder folder;
  WriteDocument(folder.path() / kFixedCostFile, FixedCostReport{before});
  EXPECT_EQ(GateFixedCost(before, ReadFixedCostBaseline(folder.path()), 0)[0].verdict,
            FixedCostVerdict::kUnchanged);
}

TEST(FixedCost, NoRiseCountsThatTheSweepDoesNotShow) {
  const std::vector<FixedCostCase> before = Swept({.passes = 9});
  const std::vector<FixedCostCase> after = Swept({.setups = 2});
  EXPECT_GT(after[0].startup_us, 1.05 * before[0].startup_us);
  EXPECT_EQ(GateFixedCost(after, BaselineOf(before))[0].verdict, FixedCostVerdict::kImprovement);
}

TEST(FixedCost, AnotherBlockDimOrAnotherSweepIsNoChangeInCost) {
  const auto add_on = [](int block_dim) {
    const Json definition = {{"name", "add"},
                             {"op", "addcustom"},
                             {"params", {{"shape", {4096, 1024}}}},
                             {"tuning", {{"block_dim", block_dim}}}};
    return PrepareAll({Case(definition, "test")});
  };
  const FixedCostOptions quick = {.verify = false, .quick = true};
  const TemporaryFolder folder;
  WriteDocument(folder.path() / kFixedCostFile,
                FixedCostReport{SweepFixedCost(add_on(48), {}, quick)});
  const FixedCostBaseline baseline = ReadFixedCostBaseline(folder.path());
  const FixedCostOptions other = {
      .verify = false, .block_dims = {1536}, .fit_to = FittedProgramsOf(baseline)};
  for (const FixedCostOptions& options : {quick, other}) {
    EXPECT_EQ(GateFixedCost(SweepFixedCost(add_on(768), {}, options), baseline, 0)[0].verdict,
              FixedCostVerdict::kUnchanged);
  }
}

TEST(FixedCost, AQuickSweepCountsTheStartOfTheCoresToo) {
  // A whole wave, or the case's own point would show that cost.
  const Json definition = {
      {"op", "addcustom"}, {"params", {{"shape", {1024, 1024}}}}, {"tuning", {{"block_dim", 48}}}};
  const auto start_us = [&](bool quick) {
    return SweepFixedCost(PrepareAll({Case(definition, "test")}), {},
                          {.verify = false, .quick = quick})[0]
        .fit.value()
        .model.start_us;
  };
  EXPECT_GT(start_us(false), 0);
  EXPECT_NEAR(start_us(true), start_us(false), 0.05 * start_us(false));
}

TEST(FixedCost, PredictsTheGainOfFewerProgramsAndDropsPointsThatSkipWork) {
  const FixedCostCase swept =
      Swept({.setups = 40, .block_dim = 768}, {.verify = false, .block_dims = {48, 50, 96}})[0];
  EXPECT_EQ(swept.Best().block_dim, 48);
  EXPECT_GT(swept.SweptGain(), 0.2);
  EXPECT_NEAR(swept.PredictedGain().value_or(0), swept.SweptGain(), 0.03);
  EXPECT_EQ(swept.GainType(), 'B');
  ASSERT_EQ(swept.dropped.size(), 1);
  EXPECT_EQ(swept.dropped[0].block_dim, 50);
  EXPECT_EQ(Swept({.block_dim = 768})[0].GainType(), 'A');
}

TEST(FixedCost, DoesNotSweepAWrongKernel) {
  const FixedCostCase swept = SweepFixedCost(PrepareAll({SweptAddCase({.subtract = true})}))[0];
  EXPECT_TRUE(swept.failed());
  EXPECT_TRUE(ToJson(FixedCostReport{{swept}})["cases"][0]["fixed_us"].is_null());
}

}  // namespace
}  // namespace tilebench
