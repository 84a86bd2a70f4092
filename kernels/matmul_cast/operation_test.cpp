#include <cmath>

#include "kernels/common/test_support.h"

namespace tilebench::matmul_cast {
namespace {

struct Path {
  std::string device;
  std::string kernel;
};

const std::vector<Path> kFusedPaths = {{"ascend950", "fused_ub"}, {"ascend910b2", "fused_gm"}};
const std::vector<Path> kAllPaths = {kFusedPaths[0],
                                     kFusedPaths[1],
                                     {"ascend950", "fused_gm"},
                                     {"ascend910b2", "unfused"},
                                     {"ascend950", "unfused"}};
const std::vector<std::string> kOutputTypes = {"float16", "bfloat16", "float32", "int32", "int8"};
const std::vector<std::pair<std::string, Rounding>> kRounds = {{"rint", Rounding::kNearestEven},
                                                               {"round", Rounding::kNearestAway},
                                                               {"floor", Rounding::kFloor},
                                                               {"ceil", Rounding::kCeil},
                                                               {"trunc", Rounding::kTrunc}};

struct Problem {
  int64_t m;
  int64_t n;
  int64_t k;
  std::string out_dtype = "float16";
  std::string round = "rint";
  DType dtype = DType::kFloat16;
  Tuning tuning = {};
};

Plan PlanOf(const Path& path, const Problem& problem) {
  const Params params = {{"m", problem.m},
                         {"n", problem.n},
                         {"k", problem.k},
                         {"out_dtype", problem.out_dtype},
                         {"round", problem.round}};
  return MakePlan(FindOperation("matmul_cast"),
                  {params, path.device, problem.dtype, path.kernel, problem.tuning});
}

// With quarters in a and whole numbers in b every sum is exact, so c has one right value.
void ExpectExact(const Path& path, const Problem& problem) {
  const Plan plan = PlanOf(path, problem);
  SCOPED_TRACE(Describe(plan));
  const DataRecipe whole = {.distribution = Distribution::kIntegers, .integer_bound = 7};
  std::vector<Tensor> inputs = {Generate("a", problem.dtype, {problem.m, problem.k}, whole),
                                Generate("b", problem.dtype, {problem.k, problem.n}, whole)};
  for (int64_t i = 0; i < inputs[0].size(); ++i) inputs[0].Set(i, inputs[0].At(i) / 4);
  const Tensor c = Compute(plan, inputs);
  const Expected expected = plan.operation->Reference(plan.param, inputs).at(0);
  for (int64_t i = 0; i < c.size(); ++i) {
    ASSERT_EQ(c.At(i), RoundTo(expected.values.At(i), c.dtype(), expected.rounding)) << i;
  }
}

std::vector<LaunchTiming> WarmTimes(const Path& path, const Problem& problem) {
  return TimingOf(PlanOf(path, problem)).warm;
}

double WarmMicroseconds(const Path& path, const Problem& problem) {
  return TotalMicroseconds(WarmTimes(path, problem));
}

// Each n gives float32 and the output type their own pair of row pitches. One tile as wide as c has
// its rows joined; with 32 columns to a tile, most do not.
TEST(MatmulCast, IsExactForEveryWidthAndOutputTypeOnBothFusedPaths) {
  for (const Path& path : kFusedPaths) {
    for (const std::string& out_dtype : kOutputTypes) {
      for (int64_t n = 1; n <= 70 && !HasFailure(); ++n) {
        for (const int64_t base_n : {80, 32}) {
          ExpectExact(
              path,
              {.m = 5, .n = n, .k = 9, .out_dtype = out_dtype, .tuning = {{"base_n", base_n}}});
        }
      }
    }
  }
}

TEST(MatmulCast, IsExactForRandomShapesAndKnobs) {
  Dice dice(1);
  for (int trial = 0; trial < 150 && !HasFailure(); ++trial) {
    Problem problem = {dice.UpTo(trial % 5 == 0 ? 3 : 200),
                       dice.UpTo(300),
                       dice.UpTo(300),
                       dice.OneOf(kOutputTypes),
                       dice.OneOf(kRounds).first,
                       dice.OneOf({DType::kFloat16, DType::kBfloat16, DType::kFloat32})};
    const Tuning knobs = {
        {"base_m", 16 * dice.UpTo(6)}, {"base_n", 16 * dice.UpTo(8)},
        {"base_k", 16 * dice.UpTo(4)}, {"step_a", dice.UpTo(4)},
        {"step_b", dice.UpTo(3)},      {"buffers", dice.UpTo(2)},
        {"cast_rows", dice.UpTo(40)},  {"block_dim", dice.UpTo(trial % 2 == 0 ? 3 : 80)}};
    problem.tuning = SomeOf(dice, knobs);
    ExpectExact(dice.OneOf(kAllPaths), problem);
  }
}

TEST(MatmulCast, ReusesTheLargestTilesThatFit) {
  for (const Path& path : kAllPaths) {
    const int64_t base_m = path.device == "ascend950" ? 256 : 128;
    ExpectExact(path, {.m = 300,
                       .n = 515,
                       .k = 70,
                       .out_dtype = "int8",
                       .tuning = {{"base_m", base_m}, {"base_n", 256}, {"block_dim", 1}}});
  }
}

TEST(MatmulCast, LoadsRowsTooFarApartForOneCopy) {
  ExpectExact(kFusedPaths[1], {.m = 3, .n = 2, .k = 65'537, .out_dtype = "float32"});
  ExpectExact(kFusedPaths[0], {.m = 2, .n = 65'537, .k = 3});
}

TEST(MatmulCast, RoundsOnceAndSaturates) {
  // Ties, values that a first rounding to float16 would make ties or whole, and the types' limits.
  std::vector<double> sums = {0.5, 1.5,  2.5,   2.5 + 0x1p-20, 3 - 0x1p-20, 1e-30, 127.5,   128.5,
                              257, 2049, 32768, 65519,         65520,       3e9,   HUGE_VAL};
  for (size_t i = sums.size(); i-- > 0;) sums.push_back(-sums[i]);
  sums.push_back(std::nan(""));
  const Tensor a = Tensor::FromValues(DType::kFloat32, {std::ssize(sums), 1}, sums);
  const Tensor one = Tensor::FromValues(DType::kFloat32, {1, 1}, {1});
  for (const Path& path : kFusedPaths) {
    for (const std::string& out_dtype : kOutputTypes) {
      for (const auto& [round, mode] : kRounds) {
        const Plan plan = PlanOf(path, {a.size(), 1, 1, out_dtype, round, DType::kFloat32});
        SCOPED_TRACE(Describe(plan));
        const Tensor c = Compute(plan, {a, one});
        for (int64_t i = 0; i < c.size(); ++i) {
          EXPECT_THAT(c.At(i), testing::NanSensitiveDoubleEq(RoundTo(a.At(i), c.dtype(), mode)))
              << sums[i];
        }
      }
    }
  }
}

TEST(MatmulCast, MeetsTheDerivedBoundWithTheSameBitsOnEveryPath) {
  const DataRecipe normal = {.distribution = Distribution::kNormal};
  const std::vector<Tensor> inputs = {Generate("a", DType::kFloat16, {50, 700}, normal),
                                      Generate("b", DType::kFloat16, {700, 45}, normal)};
  for (const std::string& out_dtype : kOutputTypes) {
    const Problem problem = {50, 45, 700, out_dtype, "floor"};
    const Plan plan = PlanOf(kAllPaths[0], problem);
    const Tensor c = Compute(plan, inputs);
    const Verdict verdict = Judge(c, plan.operation->Reference(plan.param, inputs).at(0));
    EXPECT_TRUE(verdict.passed) << verdict.message;
    for (const Path& path : kAllPaths) {
      EXPECT_EQ(Compute(PlanOf(path, problem), inputs).Values(), c.Values()) << path.kernel;
    }
  }
}

TEST(MatmulCast, KeepsTheCubeBusyOnLargeAlignedShapes) {
  for (const Path& path : kAllPaths) {
    const LaunchTiming launch = WarmTimes(path, {4096, 4096, 4096}).front();
    EXPECT_GE(launch.on(CoreKind::kCube).busy(Pipe::kCube) / launch.duration_us, 0.8)
        << path.device << ' ' << path.kernel;
  }
}

TEST(MatmulCast, GainsFromFusionAndFromDoubleBuffering) {
  Problem problem = {4096, 4096, 512};
  const double through_gm = WarmMicroseconds({"ascend950", "fused_gm"}, problem);
  EXPECT_LT(WarmMicroseconds({"ascend950", "fused_ub"}, problem), through_gm);
  EXPECT_GT(WarmMicroseconds({"ascend950", "unfused"}, problem), through_gm);
  problem.tuning = {{"buffers", 1}};
  EXPECT_GT(WarmMicroseconds({"ascend950", "fused_gm"}, problem), 1.1 * through_gm);
}

TEST(MatmulCast, PrefersTheShortestPathThatTheChipHas) {
  EXPECT_EQ(PlanOf({"ascend950", ""}, {8, 8, 8}).kernel->Name(), "fused_ub");
  EXPECT_EQ(PlanOf({"ascend910b4", ""}, {8, 8, 8}).kernel->Name(), "fused_gm");
}

TEST(MatmulCast, SaysWhyItRefuses) {
  const auto expect_refusal = [](const Path& path, const Problem& problem, const char* reason) {
    EXPECT_THAT(RefusalBy([&] { PlanOf(path, problem); }), testing::HasSubstr(reason));
  };
  const Path& path = kFusedPaths[1];
  expect_refusal({"ascend910b2", "fused_ub"}, {8, 8, 8}, "L0C to UB");
  expect_refusal({"mt7004", ""}, {8, 8, 8}, "cube and vector cores");
  expect_refusal(path, {8, 0, 8}, "params.n: expected 1 to");
  expect_refusal(path, {8, 8, 8, "int16"}, "int16");
  expect_refusal(path, {.m = 8, .n = 8, .k = 8, .dtype = DType::kInt8}, "out_dtype");
  expect_refusal(path, {.m = 8, .n = 8, .k = 8, .tuning = {{"base_n", 24}}}, "multiple of 16");
  expect_refusal(path, {.m = 8, .n = 8, .k = 8, .tuning = {{"base_m", 256}, {"base_n", 256}}},
                 "of L0C");
}

}  // namespace
}  // namespace tilebench::matmul_cast
