#include "tilebench/values/diagnosis/diagnosis.h"

#include <gmock/gmock.h>

#include <cmath>

#include "tilebench/tensor/float_bits.h"
#include "tilebench/values/precision/test_sums.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench {
namespace {

using enum DType;
using ::testing::HasSubstr;

const Tensor& Truth() {
  static const Tensor kTruth =
      Generate("truth", kFloat64, {30, 20}, {.distribution = Distribution::kNormal});
  return kTruth;
}

Diagnosis DiagnoseBare(const std::function<double(int64_t)>& value_of, DType dtype = kFloat16) {
  return Diagnose(BareOutput(Tabulate(dtype, Truth().shape(), value_of), Truth()));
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
      {Cause::kLayout, [&](int64_t i) { return g[i % 72]; }},
      {Cause::kLayout, [&](int64_t i) { return Float16ToFloat(FloatToBfloat16(g[i])); }},
      {Cause::kScale, [&](int64_t i) { return 2 * g[i]; }},
      {Cause::kUnknown, [&](int64_t i) { return std::abs(g[i]); }},
      {Cause::kUnknown, [&](int64_t i) { return std::tanh(g[i]); }}};
  for (const auto& [cause, value_of] : outputs) {
    const NamedCause named = DiagnoseBare(value_of).main;
    EXPECT_EQ(Name(named.cause), Name(cause)) << named.mistake;
  }
}

TEST(BareDiagnosis, FitsAFactorAndAnOffsetToEachRowAndColumn) {
  const Tensor truth =
      Generate("g", kFloat64, {4, 12, 96}, {.distribution = Distribution::kNormal});
  const std::vector<double> own = Generate("own", kFloat64, {96}, {}).Values();
  const std::pair<const char*, std::function<double(double, int64_t)>> faults[] = {
      {"bias: values are off by +0.12", [](double g, int64_t) { return g + 0.125; }},
      {"bias: each column", [&](double g, int64_t i) { return g + own[i % 96] / 4; }},
      {"bias: each row", [&](double g, int64_t i) { return g + own[i / 96] / 4; }},
      {"bias: each index of axis 1", [&](double g, int64_t i) { return g + own[i / 96 % 12]; }},
      {"row_scale: each row", [&](double g, int64_t i) { return g * (1 + own[i / 96] / 10); }},
      {"row_scale: each column", [&](double g, int64_t i) { return g * own[i % 96]; }},
      {"and moved by its own offset",
       [&](double g, int64_t i) { return (g - own[i / 96]) * (1 + own[95 - i / 96] / 2); }},
      {"scale: values", [](double g, int64_t) { return 1.2 * g; }},
      {"unknown", [&](double g, int64_t i) { return g + own[i % 89]; }}};
  for (const DType dtype : {kFloat16, kBfloat16, kFloat32}) {
    for (const auto& fault : faults) {
      const Tensor output =
          Tabulate(dtype, truth.shape(), [&](int64_t i) { return fault.second(truth.At(i), i); });
      const NamedCause named = Diagnose(BareOutput(output, truth)).main;
      EXPECT_THAT(std::string(Name(named.cause)) + ": " + named.mistake, HasSubstr(fault.first))
          << Name(dtype);
    }
  }
}

TEST(BareDiagnosis, FindsTransposedTiles) {
  const Tensor truth = Generate("g", kFloat64, {2, 64, 96}, {});
  const auto diagnose = [&](const std::function<int64_t(int64_t, int64_t)>& source) {
    const Tensor output = Tabulate(kFloat16, truth.shape(),
                                   [&](int64_t i) { return truth.At(source(i / 96, i % 96)); });
    return Diagnose(BareOutput(output, truth)).main;
  };
  const auto turned = [](int64_t r, int64_t c) {
    return (r - r % 16 + c % 16) * 96 + c - c % 16 + r % 16;
  };
  EXPECT_THAT(diagnose(turned).mistake, HasSubstr("16x16 tiles transposed"));
  const NamedCause one = diagnose(
      [&](int64_t r, int64_t c) { return r / 16 == 5 && c / 16 == 2 ? turned(r, c) : r * 96 + c; });
  EXPECT_THAT(one.mistake, HasSubstr("16x16 tiles transposed"));
  EXPECT_FALSE(one.everywhere);
  EXPECT_THAT(diagnose([](int64_t r, int64_t c) {
                const int64_t tile = r % 64 / 32 * 3 + c / 32;
                return (r / 64 * 64 + tile % 2 * 32 + r % 32) * 96 + tile / 2 * 32 + c % 32;
              }).mistake,
              HasSubstr("32x32 tiles in transposed order"));
}

TEST(BareDiagnosis, TellsANanOfOverflowFromOneOfUnwrittenMemory) {
  const auto cause = [](const std::function<double(int64_t)>& value_of) {
    return Name(DiagnoseBare(value_of).main.cause);
  };
  const std::vector<double> g = Truth().Values();
  const auto row_divided_by_infinity = [&](int64_t i) -> double {
    const auto is_large = [](double value) { return std::abs(value) > 2; };
    if (std::ranges::none_of(std::span(g).subspan(i - i % 20, 20), is_large)) return g[i];
    return is_large(g[i]) ? NAN : 0;
  };
  EXPECT_EQ(cause(row_divided_by_infinity), "overflow");
  EXPECT_EQ(cause([&](int64_t i) { return g[i] > 1.5 ? NAN : g[i]; }), "overflow");
  EXPECT_EQ(cause([&](int64_t i) { return i % 20 == 19 ? NAN : g[i]; }), "unwritten");
  EXPECT_EQ(cause([&](int64_t i) { return i < 500 ? g[i] : i % 20 == 0 ? NAN : 0; }), "unwritten");
}

TEST(BareDiagnosis, SaysHowAnUnknownFaultRelatesToTheRightValues) {
  const Tensor noise = Generate("noise", kFloat64, Truth().shape(), {});
  const NamedCause stale =
      DiagnoseBare([&](int64_t i) { return i < 400 ? Truth().At(i) : 1e-5 * noise.At(i); }).main;
  EXPECT_EQ(Name(stale.cause), "unknown") << stale.mistake;  // and no tiny factor
  EXPECT_THAT(stale.mistake, HasSubstr("no relation"));
  EXPECT_EQ(stale.advice, "");
  EXPECT_THAT(DiagnoseBare([&](int64_t i) { return Truth().At(i) + noise.At(i); }).main.mistake,
              HasSubstr("plus something unrelated"));
}

TEST(BareDiagnosis, UsesNoValuePastTheValidElements) {
  const Tensor truth = Generate("g", kFloat64, {512, 1024}, {});
  const auto cause = [&](int64_t distance, std::optional<Tolerance> tolerance) {
    CheckedOutput output =
        BareOutput(Tabulate(kFloat16, truth.shape(),
                            [&](int64_t i) { return truth.At(i < 64 ? i + distance : i); }),
                   truth);
    output.valid_elements = 256;
    output.tolerance = tolerance;
    return Name(Diagnose(output).main.cause);
  };
  for (const std::optional<Tolerance> tolerance :
       {std::optional<Tolerance>(), std::optional(Tolerance{.atol = 1e-3})}) {
    EXPECT_EQ(cause(128, tolerance), "layout");
    EXPECT_EQ(cause(500'000, tolerance), "unknown");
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
  EXPECT_EQ(Name(Diagnose(BareOutput(output, wanted)).main.cause), "unknown");
}

TEST(Diagnosis, FindsTheExactTailOfALongSum) {
  DotProducts sums(Generate("a", kFloat16, {5, 20000}, {}),
                   Generate("b", kFloat16, {5, 20000}, {}));
  const NamedCause named =
      Diagnose({.actual = sums.Summed(kFloat32, 1, 37), .expected = sums.expected()}).main;
  EXPECT_EQ(named.cause, Cause::kMissingTerms);
  EXPECT_THAT(named.mistake, HasSubstr("k = 19963-19999 (the last 37 of 20000)"));
}

// Diagnoses a product whose left operand is read as read(row, k).
NamedCause DiagnoseProduct(const std::function<double(const Tensor&, int64_t, int64_t)>& read) {
  constexpr int64_t kLength = 520;
  const Tensor a = Generate("a", kFloat16, {20, kLength}, {});
  const Tensor b = Generate("b", kFloat16, {20, kLength}, {});
  const Tensor misread =
      Tabulate(kFloat32, a.shape(), [&](int64_t i) { return read(a, i / kLength, i % kLength); });
  return Diagnose(
             {.actual = DotProducts(misread, b).Summed(), .expected = DotProducts(a, b).expected()})
      .main;
}

TEST(Diagnosis, FindsTermsThatEveryTileMiscounts) {
  const auto mistake = [](int (*times)(int64_t k)) {
    return DiagnoseProduct([times](const Tensor& a, int64_t row, int64_t k) {
             return times(k) * a.At(row * a.shape()[1] + k);
           })
        .mistake;
  };
  EXPECT_THAT(mistake([](int64_t k) { return k % 16 == 15 ? 0 : 1; }),
              HasSubstr("k mod 16 = 15 (of 16) are missing"));
  EXPECT_THAT(mistake([](int64_t k) { return k / 128 == 0 || k / 128 == 3 ? 0 : 1; }),
              HasSubstr("k / 128 = 0, 3 (of 5) are missing"));
  EXPECT_THAT(mistake([](int64_t k) { return k > 0 && k % 100 == 0 ? 2 : 1; }),
              HasSubstr("k = 100, 200, 300, 400, 500 (of 520) are counted more than once"));
}

TEST(Diagnosis, TakesEveryTermCountedThriceForAFactor) {
  const Tensor a = Generate("a", kFloat16, {20, 6}, {});
  const Tensor padded =
      Tabulate(kFloat16, a.shape(), [&](int64_t i) { return i % 6 == 0 ? 0 : a.At(i); });
  DotProducts sums(padded, a);
  const Tensor& truth = sums.expected().values;
  const Tensor output =
      Tabulate(kFloat32, truth.shape(), [&](int64_t i) { return 3 * truth.At(i); });
  EXPECT_EQ(Name(Diagnose({.actual = output, .expected = sums.expected()}).main.cause), "scale");
}

TEST(Diagnosis, FindsAnOperandWhoseRowNeverAdvances) {
  EXPECT_THAT(DiagnoseProduct([](const Tensor& a, int64_t, int64_t k) { return a.At(k); }).mistake,
              HasSubstr("never moves past index 0 of axis 0"));
}

TEST(Diagnosis, FindsLostTermsInsideTheBoundButDoesNotBlameSwampedOnes) {
  const DataRecipe recipe = {.distribution = Distribution::kPositive};
  const Tensor a = Generate("a", kFloat16, {6, 20000}, recipe);
  const Tensor b = Generate("b", kFloat16, {6, 20000}, recipe);
  DotProducts sums(a, b);
  const Tensor output = sums.Summed(kFloat32, 1, 4);
  ASSERT_TRUE(Judge(output, sums.expected()).passed);
  EXPECT_THAT(Diagnose({.actual = output, .expected = sums.expected()}).main.mistake,
              HasSubstr("the last 4 of 20000"));

  DotProducts fading(Tabulate(kFloat32, a.shape(),
                              [&](int64_t i) { return a.At(i) * (i % 20000 < 16 ? 1 : 1e-7); }),
                     b);
  EXPECT_TRUE(Diagnose({.actual = fading.Summed(), .expected = fading.expected()}).sound());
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

TEST(Diagnosis, BlamesNoRoundingForExpectedValuesThatAreNotTheOperators) {
  DotProducts sums(Generate("a", kFloat16, {9, 40}, {}), Generate("b", kFloat16, {9, 40}, {}));
  Expected expected = sums.expected();
  expected.values = Generate("other", kFloat64, expected.values.shape(), {});
  expected.black_box = BlackBox();
  const NamedCause named = Diagnose({.actual = sums.Summed(), .expected = expected}).main;
  EXPECT_EQ(Name(named.cause), "unknown") << named.mistake;
  EXPECT_THAT(named.advice, HasSubstr("`expected` file"));
}

TEST(Diagnosis, BlamesAFloat16SumThatSticksAt2048) {
  const Tensor ones = Tabulate(kFloat16, {1, 4096}, [](int64_t) { return 1; });
  const Diagnosis diagnosis = Diagnose({.actual = Tensor::FromValues(kFloat32, {1, 1}, {2048}),
                                        .expected = DotProducts(ones, ones).expected()});
  EXPECT_EQ(Name(diagnosis.main.cause), "low_precision_sum");
}

}  // namespace
}  // namespace tilebench
