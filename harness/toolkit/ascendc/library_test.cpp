#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <random>

#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

TEST(Routines, AgreeWithTheCLibraryFarPastFloat32) {
  using enum Routine;
  const std::pair<Routine, double (*)(double)> pairs[] = {
      {kSin, std::sin},   {kCos, std::cos},     {kTan, std::tan},     {kAsin, std::asin},
      {kAcos, std::acos}, {kAtan, std::atan},   {kSinh, std::sinh},   {kCosh, std::cosh},
      {kTanh, std::tanh}, {kAsinh, std::asinh}, {kAcosh, std::acosh}, {kAtanh, std::atanh},
      {kErf, std::erf},   {kErfc, std::erfc},   {kLog2, std::log2},   {kLog10, std::log10}};
  const auto agrees = [](double ours, double theirs) {
    return ours == theirs || (std::isnan(ours) && std::isnan(theirs)) ||
           std::abs(ours - theirs) <= 1e-11 * std::abs(theirs) + 1e-300;
  };
  std::vector<double> inputs = {0, 1, -1, 2, -2, HUGE_VAL, -HUGE_VAL, NAN};
  for (float size = 1e-20F; size < 1e6F; size *= 1.21F) inputs.insert(inputs.end(), {size, -size});
  for (const double x : inputs) {
    for (const auto& [routine, reference] : pairs) {
      EXPECT_PRED2(agrees, Evaluate(routine, x), reference(x))
          << static_cast<int>(routine) << " at " << x;
    }
    for (const double y : {0.0, 0.5, 2.0, 3.0, -3.0}) {
      EXPECT_PRED2(agrees, Evaluate(kPower, x, y), std::pow(x, y)) << x << " to the " << y;
      EXPECT_PRED2(agrees, Evaluate(kHypot, x, y), std::hypot(x, y)) << x << " and " << y;
    }
  }
}

// Of the calls with two sources, the vendor gives only Power a form with a scalar.
template <typename Source>
constexpr bool kFmodTakes = requires(AscendC::LocalTensor<float> x, Source y) {
  Fmod(x, x, y, 1);
};
template <typename Source>
constexpr bool kGeGluTakes = requires(AscendC::LocalTensor<float> x, Source y) {
  GeGLU(x, x, y, 1);
};
static_assert(kFmodTakes<AscendC::LocalTensor<float>> && !kFmodTakes<float>);
static_assert(kGeGluTakes<AscendC::LocalTensor<float>> && !kGeGluTakes<float>);

TEST(MathLibrary, TakesScratchAndCountOrNeither) {
  OnCoreWithPipe([] {
    auto a = UbTensor<float>(0, {2.5, -1.25, 0});
    auto d = UbTensor<float>(1);
    const auto scratch = UbTensor<uint8_t>(2);
    a.SetSize(3);
    d.SetSize(3);
    const auto result = [&] { return ValuesOf(d, 3); };
    EXPECT_THAT((AscendC::Floor(d, a), result()), ElementsAre(2, -2, 0));
    EXPECT_THAT((AscendC::Ceil(d, a, 1), result()), ElementsAre(3, -2, 0));
    EXPECT_THAT((AscendC::Frac<float, false>(d, a, scratch), result()), ElementsAre(0.5, -0.25, 0));
    EXPECT_THAT((AscendC::Sign(d, a, scratch, 3), result()), ElementsAre(1, -1, 0));
    EXPECT_THAT((AscendC::Power(d, a, 2.0F), result()), ElementsAre(6.25, 1.5625, 0));
    EXPECT_THAT((AscendC::Fmod(d, UbTensor<float>(3, {3, 3}), a, scratch, 2), result()),
                ElementsAre(0.5, 0.5, 0));
    EXPECT_THAT((AscendC::ClampMin(d, a, scratch, -1, 3), result()), ElementsAre(2.5, -1, 0));
    EXPECT_THAT((AscendC::Arange(d, 1, 0.5, 3), result()), ElementsAre(1, 1.5, 2));
    EXPECT_NEAR((AscendC::Sigmoid(d, a), d.GetValue(0)), 0.9241418, 1e-6);
    EXPECT_NEAR((AscendC::Silu(d, a, 3), d.GetValue(0)), 2.3103545, 1e-6);
    EXPECT_NEAR((AscendC::Gelu(d, a, 3), d.GetValue(0)), 2.4849157, 1e-6);
    EXPECT_NEAR((AscendC::FasterGeluV2(d, a, 3), d.GetValue(1)), -0.1414121, 1e-6);
    d = a + a;
    EXPECT_THAT(result(), ElementsAre(5, -2.5, 0));
    auto repeat = a;
    repeat.SetSize(64);
    scratch = repeat < d;
    EXPECT_EQ(scratch.GetValue(0), 0b001);
  });
}

TEST(MathLibrary, GatesOneSourceByTheOther) {
  OnCoreWithPipe([] {
    const auto a = UbTensor<float>(0, {2, 3});
    const auto gate = UbTensor<float>(1, {2.5, -1});
    const auto d = UbTensor<float>(2);
    EXPECT_THAT((AscendC::ReGlu(d, a, gate, 2), ValuesOf(d, 2)), ElementsAre(5, 0));
    EXPECT_NEAR((AscendC::GeGLU(d, a, gate, UbTensor<uint8_t>(3), 2), d.GetValue(0)), 4.9698314,
                1e-6);
    EXPECT_NEAR((AscendC::SwiGLU(d, a, gate, 2, 2), d.GetValue(1)), -3 / (1 + std::exp(2)), 1e-6);
    EXPECT_NEAR((AscendC::Exp<float, 10>(d, gate, 2), d.GetValue(1)), std::exp(-1), 1e-7);
  });
}

TEST(MathLibrary, KeepsTheErrorsOfTheVendorsFormulas) {
  OnCoreWithPipe([] {
    const auto d = UbTensor<float>(1);
    AscendC::Exp<float, 2>(d, UbTensor<float>(0, {0.5}), 1);
    EXPECT_EQ(d.GetValue(0), 1.625);
    AscendC::Fmod(d, UbTensor<float>(0, {1e10}), UbTensor<float>(2, {3}), 1);
    EXPECT_NE(d.GetValue(0), std::fmod(1e10, 3));
    // From 2048 on, halves are 2 apart, and each repeat is made from the one before.
    const auto halves = UbTensor<half>(3);
    AscendC::Arange(halves, 2048, 0x1p-7, 512);
    EXPECT_THAT(ValuesOf(halves[511], 1), ElementsAre(2048));
  });
}

TEST(MathLibrary, LeavesTheMaskFull) {
  OnCoreWithPipe([] {
    const auto a = UbTensor<float>(0, Ramp(64));
    const auto d = UbTensor<float>(1);
    AscendC::SetMaskCount();
    AscendC::SetVectorMask<float, AscendC::MaskMode::COUNTER>(3);
    AscendC::Tanh(d, a, 1);
    AscendC::Abs<float, false>(d, a, AscendC::MASK_PLACEHOLDER, 1, {});
    EXPECT_EQ(ValuesOf(d, 64), Ramp(64));
  });
}

TEST(MathLibrary, JudgesEachBreachByWhatAChipMakesOfIt) {
  using AscendC::LocalTensor;
  const auto judge = [](const auto& kernel, const char* device = "ascend910b2") -> std::string {
    const auto findings =
        TestChip(device).Run([&] { kernel(UbTensor<float>(0, Ramp(64, 0, 0.01))); }).findings;
    if (findings.empty()) return "none";
    return std::string(Name(findings[0].severity)) + " " + std::string(Name(findings[0].kind));
  };
  const auto scratch = [](uint32_t bytes) {
    return LocalTensor<uint8_t>(AscendC::TPosition::VECCALC, kSlotBytes, bytes);
  };
  EXPECT_EQ(judge([&](auto x) { Gelu(x, x, scratch(768), 64); }), "none");
  EXPECT_EQ(judge([&](auto x) { Gelu(x, x, scratch(256), 64); }), "warning buffer_overflow");
  EXPECT_EQ(judge([&](auto x) { Gelu(x, x, scratch(224), 64); }), "error buffer_overflow");
  EXPECT_EQ(judge([&](auto x) { Gelu(x, x, 64); }), "error illegal_instruction");
  EXPECT_EQ(judge([&](auto x) { Gelu(x, x, 64); }, "ascend950"), "none");
  EXPECT_EQ(judge([&](auto x) { Gelu(x, x, scratch(768), 64); }, "ascend310b"),
            "error illegal_instruction");
  EXPECT_EQ(judge([&](auto x) { Gelu(x[8], x, scratch(768), 32); }), "error overlap");
  EXPECT_EQ(judge([&](auto x) { Tanh(x, x, scratch(256), 64); }), "warning overlap");
  EXPECT_EQ(judge([&](auto x) { Silu(x, x, 64); }), "error overlap");
  EXPECT_EQ(judge([&](auto x) { Silu(x, x, 64); }, "ascend950"), "warning overlap");
  EXPECT_EQ(judge([&](auto x) { Acosh(x[64], x, scratch(256), 64); }),
            "warning illegal_instruction");
}

auto AreNear(const std::vector<double>& values) {
  return testing::Pointwise(testing::DoubleNear(1e-6), values);
}

// Two rows of three values, a block apart. What lies between them must not count.
AscendC::LocalTensor<float> PaddedRows(int slot, const std::vector<double>& first,
                                       const std::vector<double>& second) {
  const auto rows = UbTensor<float>(slot, first);
  for (int i = 0; i < 3; ++i) rows.SetValue(8 + i, second[i]);
  return rows;
}

TEST(Softmax, TakesItsShapeFromTheCallTheTensorOrTheTiling) {
  OnCoreWithPipe([] {
    auto a = PaddedRows(0, {1000, 1000, 1000}, {0, std::log(3), -HUGE_VAL});
    const auto d = UbTensor<float>(1);
    const auto sum = UbTensor<float>(2);
    const auto max = UbTensor<float>(3);
    AscendC::SoftMax<float, true>(d, sum, max, a, UbTensor<uint8_t>(4), {}, {2, 8, 2, 3});
    EXPECT_THAT(ValuesOf(d, 3), AreNear({1.0 / 3, 1.0 / 3, 1.0 / 3}));
    EXPECT_TRUE(std::isnan(d.GetValue(3)));  // of the source's garbage
    EXPECT_THAT(ValuesOf(d[8], 3), AreNear({0.25, 0.75, 0}));
    EXPECT_THAT(ValuesOf(sum[7], 2), AreNear({3, 4.0 / 3}));
    EXPECT_THAT(ValuesOf(max[7], 2), AreNear({1000, std::log(3)}));

    const uint32_t padded[] = {2, 8};
    const uint32_t original[] = {2, 3};
    a.SetShapeInfo({2, padded, 2, original, AscendC::DataFormat::ND});
    AscendC::SimpleSoftMax(UbTensor<float>(5), sum, max, a, {});
    EXPECT_THAT(ValuesOf(UbTensor<float>(5)[8], 3), AreNear(ValuesOf(d[8], 3)));
    AscendC::LogSoftMax(d, sum, max, a, UbTensor<uint8_t>(4), {});
    EXPECT_THAT(ValuesOf(d[8], 1), AreNear({std::log10(0.25)}));

    EXPECT_TRUE(AscendC::AdjustSoftMaxRes(d, max, std::bit_cast<uint32_t>(1000.0F), 7, {2, 8}));
    EXPECT_THAT(ValuesOf(d[7], 2), AreNear({7, std::log10(0.25)}));

    const auto halves = UbTensor<half>(6, Ramp(16, 5, 0));
    AscendC::SoftMax<half>(halves, halves, {.srcM = 1, .srcK = 16});
    EXPECT_EQ(ValuesOf(halves, 16), Ramp(16, 1.0 / 16, 0));
  });
  EXPECT_THAT(TestChip().FirstFinding(
                  [] { AscendC::SoftMax<float>(UbTensor<float>(0), UbTensor<float>(1), {}); }),
              testing::HasSubstr("the shape is unknown"));
}

constexpr AscendC::SoftmaxConfig kTwoColumns{.oriSrcM = 1, .oriSrcK = 2};

TEST(Softmax, TakesItsColumnsFromAConfiguration) {
  OnCoreWithPipe([] {
    const auto d = UbTensor<float>(1);
    AscendC::SoftMax<float, false, false, kTwoColumns>(
        d, UbTensor<float>(0, Ramp(8, 1, 0)), UbTensor<uint8_t>(2), {.srcM = 1, .srcK = 8});
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(0.5, 0.5));
  });
}

TEST(Softmax, RefusesRowsThatDoNotStartOnABlock) {
  const auto kernel = [] {
    AscendC::SoftMax<float>(UbTensor<float>(1), UbTensor<float>(0, Ramp(10)),
                            {.srcM = 2, .srcK = 5});
  };
  EXPECT_THAT(TestChip().FirstFinding(WithPipe(kernel)), testing::HasSubstr("20 bytes apart"));
}

TEST(Softmax, TwoOnlineStepsGiveTheStatisticsOfOne) {
  OnCoreWithPipe([] {
    const auto a = UbTensor<float>(0, Ramp(16, 0, 0.25));
    const auto d = UbTensor<float>(1);
    const auto sum = UbTensor<float>(2);
    const auto max = UbTensor<float>(3);
    const auto rescale = UbTensor<float>(4);
    const AscendC::SoftMaxTiling tiling;
    AscendC::SoftMax<float>(UbTensor<float>(5), sum, max, a, tiling, {1, 16, 1, 16});
    AscendC::SoftmaxFlashV2<float>(d, sum[8], max[8], a, rescale, sum, max, tiling, {1, 8, 1, 8});
    AscendC::SoftmaxFlashV2<float, true>(d[8], sum[8], max[8], a[8], rescale, sum[8], max[8],
                                         tiling, {1, 8, 1, 8});
    EXPECT_THAT(ValuesOf(sum[8], 8), AreNear(ValuesOf(sum, 8)));
    EXPECT_EQ(max.GetValue(8), 3.75);
    EXPECT_NEAR(d.GetValue(0) * rescale.GetValue(0), std::exp(-3.75), 1e-7);
  });
}

TEST(Softmax, HasAGradient) {
  OnCoreWithPipe([] {
    const auto dy = UbTensor<float>(0, {4, 8});
    const auto y = UbTensor<float>(1, {0.25, 0.75});
    const auto d = UbTensor<float>(2);
    AscendC::SoftmaxGrad<float>(d, dy, y, {}, false, {1, 8, 1, 2});
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(-0.75, 0.75));
    AscendC::SoftmaxGrad<float>(d, dy, y, {}, true, {1, 8, 1, 2});
    EXPECT_EQ(ValuesOf(d, 8), Ramp(8, 7, 0));
  });
}

TEST(Normalization, WorksOnTheOriginalColumnsOfEachRow) {
  OnCoreWithPipe([] {
    const auto a = PaddedRows(0, {1, 1, 1}, {-1, 2, 5});
    const auto gamma = UbTensor<float>(1, {1, 2, 3});
    const auto d = UbTensor<float>(2);
    AscendC::RmsNorm(d, a, gamma, 6, {1, 2, 8, 3});
    EXPECT_THAT(ValuesOf(d[8], 3), ElementsAre(-0.25, 1, 3.75));
    AscendC::RmsNorm(d, a, gamma, 6, {1, 2, 8, 3, /*reciprocalOfHLength=*/1});
    EXPECT_THAT(ValuesOf(d[8], 1), AreNear({-1.0 / 6}));
  });
}

TEST(Normalization, ALayerNormSumsThePaddingToo) {
  OnCoreWithPipe([] {
    const auto a = UbTensor<float>(0, {1, 1, 1, 1, 1, 1, 1, 1, -1, 2, 5, 2, 0, 0, 0, 0});
    const auto gamma = UbTensor<float>(1, Ramp(8, 1));
    const auto beta = UbTensor<float>(5, Ramp(8, 10, 10));
    const auto d = UbTensor<float>(2);
    const auto mean = UbTensor<float>(3);
    const auto variance = UbTensor<float>(4);
    AscendC::LayerNorm(d, mean, variance, a, gamma, beta, 0.75, {2, 1, 8});
    EXPECT_THAT(ValuesOf(mean, 2), ElementsAre(1, 1));
    EXPECT_THAT(ValuesOf(variance, 2), ElementsAre(0, 3.25));
    EXPECT_THAT(ValuesOf(d[8], 3), ElementsAre(9, 21, 36));
    AscendC::LayerNorm(d, mean, variance, a, gamma, beta, 0.75, {2, 1, 8, 4});
    EXPECT_THAT(ValuesOf(mean, 2), ElementsAre(2, 2));
    EXPECT_THAT(ValuesOf(variance, 2), ElementsAre(2, 8.5));
  });
}

constexpr AscendC::CumSumConfig kDownColumns{.isLastAxis = false, .outputLastRow = true};

TEST(CumSum, RunsAlongEitherAxis) {
  OnCoreWithPipe([] {
    const auto a = UbTensor<float>(0, Ramp(16));
    const auto d = UbTensor<float>(1);
    const auto last_row = UbTensor<float>(2);
    AscendC::CumSum<float>(d, last_row, a, {2, 8});
    EXPECT_THAT(ValuesOf(d[6], 4), ElementsAre(21, 28, 8, 17));
    AscendC::CumSum<float, kDownColumns>(d, last_row, a, {2, 8});
    EXPECT_EQ(ValuesOf(d, 8), Ramp(8));
    EXPECT_EQ(ValuesOf(last_row, 8), Ramp(8, 8, 2));
  });
}

template <typename T>
void CheckLimitsAgainstTheStandardLibrary() {
  EXPECT_EQ(AscendC::NumericLimits<T>::Max(), std::numeric_limits<T>::max());
  EXPECT_EQ(AscendC::NumericLimits<T>::Min(), std::numeric_limits<T>::min());
  EXPECT_EQ(AscendC::NumericLimits<T>::Lowest(), std::numeric_limits<T>::lowest());
}

TEST(NumericLimits, AreThoseOfEachType) {
  CheckLimitsAgainstTheStandardLibrary<float>();
  CheckLimitsAgainstTheStandardLibrary<int8_t>();
  CheckLimitsAgainstTheStandardLibrary<int64_t>();
  CheckLimitsAgainstTheStandardLibrary<uint32_t>();
  EXPECT_EQ(AscendC::NumericLimits<half>::Lowest(), -65504);
  EXPECT_EQ(AscendC::NumericLimits<half>::DeNormMin(), 0x1p-24);
  EXPECT_EQ(AscendC::NumericLimits<bfloat16_t>::NegativeInfinity(), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(AscendC::NumericLimits<float>::QuietNaN()));
}

TEST(AxisReduce, SkipsTheRowsPadding) {
  OnCoreWithPipe([] {
    namespace axes = AscendC::Pattern::Reduce;
    const auto a = UbTensor<float>(0, Ramp(16));
    const auto d = UbTensor<float>(1);
    const uint32_t shape[] = {2, 3};
    AscendC::ReduceSum<float, axes::AR>(d, a, shape, true);
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(3, 27));
    AscendC::Mean(d, a, {2, 8, 4});
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(1.5, 9.5));
    AscendC::ReduceMean<float, axes::RA, true>(d, a, UbTensor<uint8_t>(2), shape, true);
    EXPECT_THAT(ValuesOf(d, 3), ElementsAre(4, 5, 6));
  });
}

TEST(AxisReduce, FoldsAtAPowerOfTwo) {
  OnCoreWithPipe([] {
    // The two large terms meet first, and so the small ones survive.
    namespace axes = AscendC::Pattern::Reduce;
    std::vector<double> terms(80, 0);
    terms[0] = 1e8;
    terms[64] = -1e8;
    terms[8] = 1;
    const auto a = UbTensor<float>(0, terms);
    const auto d = UbTensor<float>(1);
    const uint32_t one_row[] = {1, 80};
    const uint32_t ten_rows[] = {10, 8};
    EXPECT_EQ((AscendC::ReduceSum<float, axes::AR>(d, a, one_row, true), d.GetValue(0)), 1);
    EXPECT_EQ((AscendC::ReduceSum<float, axes::RA>(d, a, ten_rows, true), d.GetValue(0)), 1);
  });
}

TEST(AxisReduce, TakesRowsAsPackedOnThe950) {
  const auto kernel = [] {
    const auto d = UbTensor<float>(1);
    const uint32_t shape[] = {2, 3};
    AscendC::ReduceSum<float, AscendC::Pattern::Reduce::AR>(d, UbTensor<float>(0, Ramp(6)), shape,
                                                            true);
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(3, 12));
    AscendC::ReduceMin<float, AscendC::Pattern::Reduce::RA>(d, UbTensor<float>(0, Ramp(6, 5, -1)),
                                                            shape, true);
    EXPECT_THAT(ValuesOf(d, 3), ElementsAre(2, 1, 0));
  };
  EXPECT_EQ(TestChip("ascend950").FirstFinding(kernel), "");
}

TEST(AxisReduce, AMeanOfHalvesCanAddInFloat) {
  OnCoreWithPipe([] {
    const auto d = UbTensor<half>(1);
    const auto a = UbTensor<half>(0, Ramp(16, 60000, 0));
    EXPECT_EQ((AscendC::Mean(d, a, {1, 16, 16}), d.GetValue(0)), HUGE_VAL);
    EXPECT_EQ((AscendC::Mean<half, float>(d, a, {1, 16, 16}), d.GetValue(0)), 60000);
  });
}

TEST(Reshaping, BroadcastsEitherAxisAndTransposesImages) {
  OnCoreWithPipe([] {
    const auto a = UbTensor<half>(0, Ramp(16));
    const auto d = UbTensor<half>(1);
    const uint32_t shape[] = {2, 3};
    const uint32_t column[] = {2, 1};
    const uint32_t wide[] = {2, 16};
    const uint32_t row[] = {1, 16};
    AscendC::Broadcast<half, 2, 1>(d, a, shape, column);
    EXPECT_THAT(ValuesOf(d, 6), ElementsAre(0, 0, 0, 1, 1, 1));
    AscendC::BroadCast<half, 2, 0>(d, a, wide, row);
    EXPECT_THAT(ValuesOf(d[14], 4), ElementsAre(14, 15, 0, 1));
    AscendC::Transpose(d, a, UbTensor<uint8_t>(2),
                       {2, 2, 1, 3, AscendC::TransposeType::TRANSPOSE_NCHW2NHWC});
    EXPECT_THAT(ValuesOf(d, 12), ElementsAre(0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11));
  });
}

template <typename T>
void CheckSort(int groups) {
  std::mt19937 random(groups);
  std::vector<double> scores(32 * groups);
  for (double& score : scores) score = random() % 50;
  std::vector<double> order = Ramp(32 * groups);
  std::ranges::stable_sort(order, std::greater(), [&](double index) { return scores[index]; });
  const auto sorted = UbTensor<T>(2);
  AscendC::Sort<T, true>(sorted, UbTensor<T>(0, scores), UbTensor<uint32_t>(1, Ramp(32 * groups)),
                         UbTensor<T>(3), groups);
  AscendC::Extract(UbTensor<T>(4), UbTensor<uint32_t>(5), sorted, groups);
  std::ranges::sort(scores, std::greater());
  EXPECT_THAT(ValuesOf(UbTensor<T>(4), 32 * groups), ElementsAreArray(scores));
  EXPECT_THAT(ValuesOf(UbTensor<uint32_t>(5), 32 * groups), ElementsAreArray(order));
}

TEST(Sorting, IsDescendingAndStable) {
  for (const int groups : {1, 3, 5, 17}) {
    OnCoreWithPipe([&] {
      CheckSort<float>(groups);
      CheckSort<half>(groups);
    });
  }
}

TEST(Sorting, AMergeCanStopWhenAListRunsOut) {
  OnCoreWithPipe([] {
    const auto lists = UbTensor<float>(0, {9, 0, 7, 0, 8, 0, 1, 0});
    const uint16_t lengths[] = {2, 2, 0, 0};
    uint32_t taken[4];
    AscendC::MrgSort<float, true>(UbTensor<float>(1), {lists, lists[4]}, lengths, taken, 0b11, 1);
    EXPECT_THAT(taken, ElementsAre(2, 1, 0, 0));
    EXPECT_THAT(ValuesOf(UbTensor<float>(1), 6), ElementsAre(9, 0, 8, 0, 7, 0));
  });
}

}  // namespace
}  // namespace tilebench
