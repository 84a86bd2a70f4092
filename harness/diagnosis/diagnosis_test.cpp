#include "tilebench/diagnosis/diagnosis.h"

#include <gmock/gmock.h>

#include <cmath>

#include "tilebench/diagnosis/locate.h"
#include "tilebench/precision/test_sums.h"
#include "tilebench/precision/verdict.h"

namespace tilebench {
namespace {

using enum DType;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Tensor& Truth() {
  static const Tensor kTruth =
      Generate("truth", kFloat64, {30, 20}, {.distribution = Distribution::kNormal});
  return kTruth;
}

Diagnosis DiagnoseBare(const std::function<double(int64_t)>& value_of, DType dtype = kFloat16) {
  return Diagnose(BareSubject(Tabulate(dtype, Truth().shape(), value_of), Truth()));
}

TEST(BareDiagnosis, NamesWhatNeedsNoOperator) {
  const std::vector<double> g = Truth().Values();
  const std::pair<Cause, std::function<double(int64_t)>> outputs[] = {
      {Cause::kNone, [&](int64_t i) { return g[i]; }},
      {Cause::kUnwritten, [&](int64_t i) { return i < 590 ? g[i] : 0; }},
      {Cause::kRoundingMode, [&](int64_t i) { return RoundTo(g[i], kFloat16, Rounding::kTrunc); }},
      {Cause::kLowPrecisionSum, [&](int64_t i) { return RoundTo(g[i], kBfloat16); }},
      {Cause::kOverflow, [&](int64_t i) { return std::clamp(g[i], -1.0, 1.0); }},
      {Cause::kLayout, [&](int64_t i) { return g[i % 30 * 20 + i / 30]; }},
      {Cause::kLayout, [&](int64_t i) { return g[i >= 128 && i < 256 ? i - 128 : i]; }},
      {Cause::kRowPitch,
       [&](int64_t i) {
         return (i / 20 * 32 + i % 20) % 24 < 20 && i < 440
                    ? g[(i / 20 * 32 + i % 20) / 24 * 20 + (i / 20 * 32 + i % 20) % 24]
                    : 0;
       }},
      {Cause::kScale, [&](int64_t i) { return 2 * g[i]; }},
      {Cause::kUnknown, [&](int64_t i) { return std::abs(g[i]); }},
      {Cause::kUnknown, [&](int64_t i) { return std::tanh(g[i]); }}};
  for (const auto& [cause, value_of] : outputs) {
    const NamedCause named = DiagnoseBare(value_of).main;
    EXPECT_EQ(Name(named.cause), Name(cause)) << named.mistake;
  }
}

TEST(BareDiagnosis, SharesTheErrorBetweenTwoFaults) {
  const Diagnosis diagnosis =
      DiagnoseBare([](int64_t i) { return i < 450 ? Truth().At(i) / 4 : NAN; });
  EXPECT_EQ(diagnosis.main.cause, Cause::kScale);
  EXPECT_NEAR(diagnosis.main.share, 0.75, 0.02);
  ASSERT_EQ(diagnosis.others.size(), 1);
  EXPECT_EQ(diagnosis.others[0].cause, Cause::kUnwritten);
}

TEST(BareDiagnosis, ListsEachOfTwoEqualFaultsOnce) {
  const Diagnosis diagnosis = DiagnoseBare([](int64_t i) {
    return Truth().At(i) * (i < 100 ? 3 : i < 500 ? 1 : 0);
  });
  ASSERT_EQ(diagnosis.others.size(), 1);
  EXPECT_NE(diagnosis.others[0].cause, diagnosis.main.cause);
}

TEST(BareDiagnosis, DoesNotBlameRoundingForAWrongInteger) {
  const Tensor wanted = Tabulate(kInt64, {50}, [](int64_t i) { return 0x1p60 + 0x1p40 * i; });
  const Tensor output = wanted.Clone();
  for (int64_t& value : output.elements<int64_t>()) ++value;
  EXPECT_EQ(Name(Diagnose(BareSubject(output, wanted)).main.cause), "unknown");
}

TEST(Diagnosis, FindsTheExactTailOfALongSum) {
  DotProducts sums(Generate("a", kFloat16, {5, 20000}, {}),
                   Generate("b", kFloat16, {5, 20000}, {}));
  const NamedCause named =
      Diagnose({.actual = sums.Summed(kFloat32, 1, 37), .expected = sums.expected()}).main;
  EXPECT_EQ(named.cause, Cause::kMissingTerms);
  EXPECT_THAT(named.mistake, HasSubstr("k = 19963-19999 (the last 37 of 20000)"));
}

TEST(Diagnosis, BlamesOverflowForAllOfAResultThatPassedThroughFloat16) {
  const auto large = [](const char* name) {
    const Tensor unit =
        Generate(name, kFloat16, {20, 300}, {.distribution = Distribution::kNormal});
    return Tabulate(kFloat16, unit.shape(), [&](int64_t i) { return 48 * unit.At(i); });
  };
  DotProducts sums(large("a"), large("b"));
  const NamedCause named =
      Diagnose({.actual = sums.Summed().As(kFloat16).As(kFloat32), .expected = sums.expected()})
          .main;
  EXPECT_EQ(Name(named.cause), "overflow");
  EXPECT_GT(named.share, 0.95);
}

TEST(Diagnosis, FindsRoundedOperandsInsideTheBound) {
  const DataRecipe recipe = {.distribution = Distribution::kPositive};
  const Tensor a = Generate("a", kFloat32, {8, 1000}, recipe);
  const Tensor b = Generate("b", kFloat32, {8, 1000}, recipe);
  DotProducts sums(a, b);
  const Tensor output = DotProducts(a.As(kFloat16), b.As(kFloat16)).Summed(kFloat32, 16);
  ASSERT_TRUE(Judge(output, sums.expected()).passed);
  EXPECT_EQ(Name(Diagnose({.actual = output, .expected = sums.expected()}).main.cause),
            "rounded_inputs");
  EXPECT_TRUE(Diagnose({.actual = sums.Summed(), .expected = sums.expected()}).sound());
}

TEST(Diagnosis, BlamesAFloat16SumThatSticksAt2048) {
  const Tensor ones = Tabulate(kFloat16, {1, 4096}, [](int64_t) { return 1; });
  const Diagnosis diagnosis = Diagnose({.actual = Tensor::FromValues(kFloat32, {1, 1}, {2048}),
                                        .expected = DotProducts(ones, ones).expected()});
  EXPECT_EQ(Name(diagnosis.main.cause), "low_precision_sum");
}

std::vector<std::string> Whereabouts(const Shape& shape,
                                     const std::function<bool(int64_t)>& is_wrong) {
  std::vector<uint8_t> wrong(ElementCount(shape));
  for (size_t i = 0; i < wrong.size(); ++i) wrong[i] = is_wrong(i) ? 1 : 0;
  std::vector<std::string> lines;
  for (const ErrorSlices& slices : LocateErrors(wrong, shape, {"row"}))
    lines.push_back(slices.description);
  return lines;
}

TEST(LocateErrors, NamesSlicesAndTheirBoundaries) {
  EXPECT_THAT(Whereabouts({50, 37}, [](int64_t i) { return i % 37 >= 32; }),
              ElementsAre("axis 1: 32-36 of 37, the tail after the last whole 8"));
  EXPECT_THAT(Whereabouts({64, 40}, [](int64_t i) { return i / 40 / 16 == 1 && i % 40 < 2; }),
              ElementsAre("axis 0 (row): 16-31 of 64, in whole tiles of 16",
                          "axis 1: 0-1 of 40, at the border"));
  EXPECT_THAT(Whereabouts({30, 20}, [](int64_t i) { return i % 5 == 2; }),
              ElementsAre("axis 1: 2, 7, 12, 17 of 20, once every 5"));
  EXPECT_THAT(Whereabouts({2049}, [](int64_t i) { return i == 2048; }),
              ElementsAre(HasSubstr("2048 of 2049, the tail")));
  EXPECT_THAT(Whereabouts({30, 20}, [](int64_t i) { return Truth().At(i) > 2; }), ElementsAre());
}

TEST(MapErrors, GivesTheWrongShareOfEachCell) {
  std::vector<uint8_t> wrong(64 * 2);
  wrong[127] = 1;
  const ErrorMap map = MapErrors(wrong, {1, 64, 2});
  EXPECT_EQ(map.rows, 32);
  EXPECT_EQ(map.columns, 2);
  EXPECT_EQ(map.wrong_share.back(), 0.5);
  EXPECT_EQ(std::ranges::count(map.wrong_share, 0), 63);
}

}  // namespace
}  // namespace tilebench
