#include "tilebench/values/precision/verdict.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <cstring>

#include "tilebench/base/error.h"
#include "tilebench/base/parallel.h"
#include "tilebench/values/precision/allowance.h"
#include "tilebench/values/precision/numbers.h"
#include "tilebench/values/precision/test_sums.h"

namespace tilebench {
namespace {

using enum DType;
using ::testing::HasSubstr;

constexpr int64_t kLongSum = 280000;

Tensor Drawn(const char* name, const Shape& shape,
             Distribution distribution = Distribution::kUniform, DType dtype = kFloat16) {
  return Generate(name, dtype, shape, {.distribution = distribution});
}

Tensor Row(DType dtype, const std::vector<double>& values) {
  return Tensor::FromValues(dtype, {1, std::ssize(values)}, values);
}

TEST(DerivedBound, CatchesOneLostTermOfAVeryLongSum) {
  DotProducts sums(Drawn("a", {4, kLongSum}), Drawn("b", {4, kLongSum}));
  EXPECT_TRUE(Judge(sums.Summed(), sums.expected()).passed);
  EXPECT_TRUE(Judge(sums.Summed(kFloat32, 16), sums.expected()).passed);
  EXPECT_FALSE(Judge(sums.Summed(kFloat32, 1, 1), sums.expected()).passed);

  sums.expected().formula = {};  // which leaves the worst case
  const Verdict blind = Judge(sums.Summed(kFloat32, 1, 1), sums.expected());
  EXPECT_TRUE(blind.passed);
  EXPECT_THAT(blind.caveat, HasSubstr("zeros would pass"));
}

TEST(DerivedBound, AdmitsSumsWhoseRoundingErrorsDoNotCancel) {
  const Tensor noise = Drawn("a", {1, kLongSum}, Distribution::kPositive);
  const std::vector<std::function<double(int64_t)>> patterns = {
      [](int64_t) { return 0.1; },
      [&](int64_t k) { return noise.At(k); },
      [&](int64_t k) { return k < kLongSum / 2 ? noise.At(k) : -noise.At(k); },
      [](int64_t k) { return k < kLongSum / 2 ? 0.7 : -0.3; },
      [](int64_t k) { return k % 2 == 0 ? 0.7 : -0.3; },
      [](int64_t k) { return std::array{0.1, 0.3, 0.7, -0.2, -0.5, -0.4}[k % 6] * 0.83; },
      [](int64_t k) { return k == 0 ? 6e4 : 1e-3; },
      [&](int64_t k) { return std::pow(noise.At(k), 16); }};
  const Tensor constant = Tabulate(kFloat16, {1, kLongSum}, [](int64_t) { return 0.3; });
  for (size_t i = 0; i < patterns.size(); ++i) {
    const Tensor left = Tabulate(kFloat16, {1, kLongSum}, patterns[i]);
    for (const Tensor& right : {constant, left}) {
      DotProducts sums(left, right);
      for (const int64_t lanes : {1, 2}) {
        EXPECT_TRUE(Judge(sums.Summed(kFloat32, lanes), sums.expected()).passed)
            << i << ", lanes " << lanes;
      }
    }
  }
}

TEST(DerivedBound, CatchesALostBatchOfOneSignedData) {
  DotProducts sums(Drawn("a", {1, kLongSum}, Distribution::kPositive),
                   Drawn("b", {1, kLongSum}, Distribution::kPositive));
  EXPECT_FALSE(Judge(sums.Summed(kFloat32, 1, kLongSum / 32), sums.expected()).passed);
}

TEST(DerivedBound, SaysHowManyTermsOfOneSignItCouldMiss) {
  DotProducts sums(Drawn("a", {1, 40000}, Distribution::kPositive),
                   Drawn("b", {1, 40000}, Distribution::kPositive));
  const Verdict verdict = Judge(sums.Summed(kFloat32, 1, 16), sums.expected());
  EXPECT_TRUE(verdict.passed);
  EXPECT_THAT(verdict.caveat, HasSubstr("of a sum's 40000 terms"));
  DotProducts both_signs(Drawn("a", {1, 40000}), Drawn("b", {1, 40000}));
  EXPECT_EQ(Judge(both_signs.Summed(), both_signs.expected()).caveat, "");
}

TEST(DerivedBound, QuickTestAdmitsNothingThatTheBoundDoesNot) {
  for (const Distribution distribution :
       {Distribution::kUniform, Distribution::kPositive, Distribution::kIntegers}) {
    for (const int bits : {0, 10}) {
      DotProducts sums(Drawn("a", {3, 200}, distribution, kFloat32),
                       Drawn("b", {7, 200}, distribution, kFloat32));
      Expected& expected = sums.expected();
      expected.operand_fraction_bits = bits;
      const precision::Allowance allowance(expected.values.As(kFloat32), expected, {});
      for (int64_t i = 0; i < expected.values.size(); ++i) {
        const double truth = expected.values.At(i);
        Tensor output = expected.values.As(kFloat32);
        output.Set(i, truth + allowance.Margin(i, truth) + 2 * precision::Ulp(truth, kFloat32));
        EXPECT_EQ(Judge(output, expected).first_bad, i) << Name(distribution);
      }
    }
  }
}

TEST(Magnitudes, SpreadEachEntryOverItsNeighbours) {
  const Shape shape = {4, 3, 6};
  for (const Shape& extents :
       {Shape{1, 1, 1}, {4, 3, 6}, {4, 3, 2}, {2, 1, 6}, {2, 3, 1}, {4, 1, 3}}) {
    const Expected expected = {
        .values = Tensor(kFloat64, shape),
        .magnitude = {Tabulate(kFloat64, extents, [](int64_t i) { return i; })}};
    const precision::Magnitudes magnitudes(expected);
    const Share block = {5, 70};
    std::vector<double> filled(block.size());
    magnitudes.Fill(block, filled.data());
    for (int64_t i = block.begin; i < block.end; ++i) {
      const Shape at = Unravel(i, shape);
      int64_t entry = 0;
      for (int axis = 0; axis < 3; ++axis) {
        entry = entry * extents[axis] + at[axis] * extents[axis] / shape[axis];
      }
      ASSERT_EQ(filled[i - block.begin], entry) << FormatShape(extents) << " at " << i;
      ASSERT_EQ(magnitudes.At(i), entry);
    }
  }
}

TEST(Magnitudes, RefuseAFactorThatDoesNotFit) {
  const Tensor values(kFloat64, {4, 6});
  for (const Tensor& factor :
       {Tensor(kFloat32, {4, 1}), Tensor(kFloat64, {4}), Tensor(kFloat64, {1, 4})}) {
    EXPECT_THROW(Judge(values, {.values = values, .magnitude = {factor}}), std::invalid_argument);
  }
}

TEST(DerivedBound, IsZeroForSmallWholeNumbers) {
  DotProducts sums(Drawn("a", {2, 5000}, Distribution::kIntegers),
                   Drawn("b", {2, 5000}, Distribution::kIntegers));
  Tensor output = sums.Summed();
  EXPECT_TRUE(Judge(output, sums.expected()).passed);
  output.Set(3, std::nextafter(static_cast<float>(output.At(3)), HUGE_VALF));
  EXPECT_EQ(Judge(output, sums.expected()).first_bad, 3);
}

TEST(DerivedBound, AdmitsRoundedOperandsOnlyIfTold) {
  const Tensor a = Drawn("a", {8, 300}, Distribution::kUniform, kFloat32);
  const Tensor b = Drawn("b", {8, 300}, Distribution::kUniform, kFloat32);
  const Tensor output = DotProducts(a.As(kFloat16), b.As(kFloat16)).Summed();
  DotProducts sums(a, b);
  EXPECT_FALSE(Judge(output, sums.expected()).passed);
  sums.expected().operand_fraction_bits = 10;
  EXPECT_TRUE(Judge(output, sums.expected()).passed);
}

TEST(DerivedBound, DemandsCorrectRoundingOfOneOperation) {
  Expected expected = {.values = Row(kFloat64, {2049, 1e5, 0x3p-25, NAN})};
  EXPECT_TRUE(Judge(Row(kFloat16, {2048, HUGE_VAL, 0x1p-23, NAN}), expected).passed);
  EXPECT_EQ(Judge(Row(kFloat16, {2050, 65504, 0, 0}), expected).bad, 4);
  expected.rounding = Rounding::kTrunc;
  EXPECT_TRUE(Judge(Row(kFloat16, {2048, 65504, 0x1p-24, NAN}), expected).passed);
  EXPECT_EQ(Judge(Row(kFloat16, {2048, HUGE_VAL, 0x1p-23, NAN}), expected).bad, 2);
}

TEST(DerivedBound, AdmitsEitherIntegerOnlyAtABoundary) {
  DotProducts sums(Row(kFloat32, {0.1, 0.2, 0.7}),
                   Tensor::FromValues(kFloat32, {2, 3}, {10, 10, 10, 10, 10, 9}));
  sums.expected().rounding = Rounding::kFloor;
  EXPECT_TRUE(Judge(Row(kInt32, {10, 9}), sums.expected()).passed);
  EXPECT_TRUE(Judge(Row(kInt32, {9, 9}), sums.expected()).passed);
  EXPECT_EQ(Judge(Row(kInt32, {8, 10}), sums.expected()).bad, 2);
}

TEST(DerivedBound, AdmitsAnOverflowOnlyIfPartialSumsCanReachIt) {
  DotProducts huge(Row(kFloat32, {3e38, 3e38, -3e38}), Row(kFloat32, {1, 1, 1}));
  EXPECT_TRUE(std::isinf(huge.Summed().At(0)));
  EXPECT_TRUE(Judge(huge.Summed(), huge.expected()).passed);
  DotProducts small(Row(kFloat32, {3, 3, -3}), Row(kFloat32, {1, 1, 1}));
  EXPECT_FALSE(Judge(huge.Summed(), small.expected()).passed);
}

TEST(Judge, CountsPoisonEvenWhereNanIsRight) {
  const Tensor output = Row(kFloat16, {1, 2, 3});
  std::memset(output.data() + 2, kPoisonByte, 4);
  const Expected expected = {.values = Row(kFloat64, {1, NAN, 3})};
  for (const std::string& name : StandardNames()) {
    const Verdict verdict = Judge(output, expected, {ParseStandard(name)});
    EXPECT_FALSE(verdict.passed) << name;
    EXPECT_EQ(verdict.unwritten, 2) << name;
    EXPECT_THAT(verdict.message, ::testing::StartsWith(name));
  }
  EXPECT_TRUE(Judge(output, expected, {.valid_elements = 1}).passed);
}

TEST(Judge, TakesAnIntegerWithTheBitsOfPoisonForAWrongValue) {
  const Verdict verdict = Judge(Row(kInt8, {5, -1, 7}), {.values = Row(kFloat64, {5, 0, 7})});
  EXPECT_FALSE(verdict.passed);
  EXPECT_EQ(verdict.unwritten, 0);
  EXPECT_THAT(verdict.message, ::testing::HasSubstr("bound; the first is [0,1] = -1"));
}

TEST(Judge, TellsLargeIntegersApart) {
  const Tensor wanted = Row(kInt64, {0x1p60});
  const Tensor output = wanted.Clone();
  ++output.elements<int64_t>()[0];
  const Verdict verdict = Judge(output, {.values = wanted}, {.tolerance = Tolerance{}});
  EXPECT_FALSE(verdict.passed);
  EXPECT_TRUE(verdict.message.ends_with("= 1152921504606846977, expected 1152921504606846976"));
}

TEST(Judge, TakesAUsersTolerance) {
  const Expected expected = {.values = Row(kFloat32, {1, 2, 3, 4})};
  const Tensor output = Row(kFloat32, {1.05, 2, 3, 5});
  EXPECT_EQ(Judge(output, expected, {.tolerance = Tolerance{.rtol = 0.1}}).bad, 1);
  EXPECT_TRUE(Judge(output, expected, {.tolerance = Tolerance{0.1, 0, 0.25}}).passed);
  EXPECT_DOUBLE_EQ(Judge(output, expected).error, 0.25);
}

TEST(Judge, SaysWhenTheDataProvesLittle) {
  const auto caveat = [](const Tensor& values, Standard standard = Standard::kDerived) {
    return Judge(values.As(kFloat16), {.values = values}, {standard}).caveat;
  };
  EXPECT_THAT(caveat(Tabulate(kFloat64, {100}, [](int64_t i) { return i == 7; })),
              HasSubstr("zero"));
  EXPECT_THAT(caveat(Tabulate(kFloat64, {100}, [](int64_t i) { return 1e5 + i; })),
              HasSubstr("infinite"));
  EXPECT_THAT(caveat(Tabulate(kFloat64, {100}, [](int64_t) { return 3; })), HasSubstr("all equal"));
  EXPECT_THAT(caveat(Tabulate(kFloat64, {100}, [](int64_t i) { return i < 80 ? 1e-3 : 1; }),
                     Standard::kMixed),
              HasSubstr("error allowed"));
  const auto mostly_zero = [](int64_t i) { return i < 80 ? 0 : i < 95 ? 1e-3 : 1; };
  EXPECT_THAT(caveat(Tabulate(kFloat64, {100}, mostly_zero), Standard::kMixed),
              HasSubstr("75% of the elements that are not zero"));
  EXPECT_EQ(caveat(Drawn("a", {100})), "");
}

TEST(Judge, DoesNotDependOnTheThreadCount) {
  const Tensor truth = Drawn("a", {500000}, Distribution::kNormal, kFloat32);
  const auto message = [&](int threads) {
    SetHostThreads(threads);
    return Judge(truth.As(kBfloat16).As(kFloat32), {.values = truth}, {Standard::kSingle}).message;
  };
  EXPECT_EQ(message(1), message(3));
  SetHostThreads(0);
}

// 1000 tens, of which the first `count` are off by `error`.
Verdict JudgeTens(Standard standard, int64_t count, double error, const Tensor& trusted = {}) {
  const Tensor output =
      Tabulate(kFloat32, {1000}, [=](int64_t i) { return i < count ? 10 + error : 10; });
  return Judge(output, {.values = Tabulate(kFloat64, {1000}, [](int64_t) { return 10; })},
               {.standard = standard, .trusted = trusted});
}

TEST(VendorStandards, SingleLimitsTheMeanAndTheLargestRelativeError) {
  EXPECT_TRUE(JudgeTens(Standard::kSingle, 1000, 9 * 0x1p-13).passed);
  EXPECT_FALSE(JudgeTens(Standard::kSingle, 1000, 11 * 0x1p-13).passed);
  EXPECT_TRUE(JudgeTens(Standard::kSingle, 1, 99 * 0x1p-13).passed);
  EXPECT_FALSE(JudgeTens(Standard::kSingle, 1, 101 * 0x1p-13).passed);
}

TEST(VendorStandards, MixedAllowsOnePercentUnderTheCap) {
  EXPECT_TRUE(JudgeTens(Standard::kMixed, 10, 0.0099).passed);
  EXPECT_FALSE(JudgeTens(Standard::kMixed, 11, 0.0099).passed);
  EXPECT_FALSE(JudgeTens(Standard::kMixed, 1, 0.011).passed);
  EXPECT_FALSE(JudgeTens(Standard::kMixed, 1, NAN).passed);
}

TEST(VendorStandards, DualLevelsTighten) {
  const Tensor trusted = Tabulate(kFloat32, {1000}, [](int64_t) { return 10.01; });
  for (const auto& [standard, limit] :
       {std::pair{Standard::kDualL0, 2.0}, {Standard::kDualL1, 1.5}, {Standard::kDualL2, 1.2}}) {
    EXPECT_TRUE(JudgeTens(standard, 1000, 0.0099 * limit, trusted).passed);
    EXPECT_FALSE(JudgeTens(standard, 1000, 0.0101 * limit, trusted).passed);
  }
  EXPECT_TRUE(JudgeTens(Standard::kDualL0, 1, 0.09, trusted).passed);
  EXPECT_FALSE(JudgeTens(Standard::kDualL1, 1, 0.09, trusted).passed);
}

TEST(VendorStandards, DualCountsSmallValuesAndComparesNonFiniteOnes) {
  const Expected expected = {.values = Row(kFloat64, {0, 0, 0, HUGE_VAL, 5})};
  const Criteria criteria = {.standard = Standard::kDualL0,
                             .trusted = Row(kFloat32, {0, 0, 0, HUGE_VAL, NAN})};
  EXPECT_TRUE(Judge(Row(kFloat32, {1e-6, 1e-6, 0, HUGE_VAL, NAN}), expected, criteria).passed);
  EXPECT_FALSE(Judge(Row(kFloat32, {1e-6, 1e-6, 1e-6, HUGE_VAL, 5}), expected, criteria).passed);
  EXPECT_FALSE(Judge(Row(kFloat32, {0, 0, 0, 3e38, 5}), expected, criteria).passed);
}

TEST(VendorStandards, DualDerivesATrustedResultAndSaysWhatItIs) {
  DotProducts sums(Drawn("a", {16, 2000}, Distribution::kNormal),
                   Drawn("b", {16, 2000}, Distribution::kNormal));
  const Verdict verdict = Judge(sums.Summed(), sums.expected(), {Standard::kDualL2});
  EXPECT_TRUE(verdict.passed);
  EXPECT_THAT(verdict.message, HasSubstr("a plain float32 loop"));
  EXPECT_FALSE(
      Judge(sums.Summed(kFloat16).As(kFloat32), sums.expected(), {Standard::kDualL0}).passed);
}

TEST(Standard, NamesParseBack) {
  for (const std::string& name : StandardNames()) EXPECT_EQ(Name(ParseStandard(name)), name);
  EXPECT_EQ(ParseStandard("Dual-L1"), Standard::kDualL1);
  EXPECT_THROW(ParseStandard("mixd"), InputError);
}

}  // namespace
}  // namespace tilebench
