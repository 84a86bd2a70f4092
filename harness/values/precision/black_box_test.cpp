#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tilebench/values/precision/test_sums.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench {
namespace {

using enum DType;
using ::testing::HasSubstr;

Tensor Normal(const char* name, const Shape& shape, DType dtype = kFloat64) {
  return Generate(name, dtype, shape, {.distribution = Distribution::kNormal});
}

// Element i is change(its value in `source`, i).
Tensor Changed(const Tensor& source, DType dtype,
               const std::function<double(double, int64_t)>& change) {
  return Tabulate(dtype, source.shape(), [&](int64_t i) { return change(source.At(i), i); });
}

Verdict JudgeBox(const Tensor& actual, const Tensor& truth, const BlackBox& box = {},
                 const Criteria& criteria = {}) {
  return Judge(actual, {.values = truth, .black_box = box}, criteria);
}

TEST(BlackBox, JudgesAlikeAtAnyScale) {
  for (const DType dtype : {kFloat16, kBfloat16, kFloat32}) {
    for (const double size : {2e-4, 1.0, 3e3}) {
      const Tensor truth =
          Changed(Normal("g", {8, 300}), kFloat64, [&](double g, int64_t) { return size * g; });
      const auto passes = [&](double factor) {
        return JudgeBox(Changed(truth, dtype, [&](double g, int64_t) { return factor * g; }), truth)
            .passed;
      };
      EXPECT_TRUE(passes(1)) << Name(dtype) << size;
      EXPECT_FALSE(passes(0)) << Name(dtype) << size;
      EXPECT_FALSE(passes(1.025)) << Name(dtype) << size;
    }
  }
}

TEST(BlackBox, HoldsALoneElementToTheMiddleLimit) {
  const auto passes = [](double value) {
    return JudgeBox(Tensor::FromValues(kFloat16, {1}, {value}),
                    Tensor::FromValues(kFloat64, {1}, {3}))
        .passed;
  };
  EXPECT_TRUE(passes(3.012));
  EXPECT_FALSE(passes(3.03));
}

TEST(BlackBox, FailsFloat32ThatWentThroughHalf) {
  const Tensor truth = Normal("g", {1000});
  EXPECT_FALSE(JudgeBox(truth.As(kFloat16).As(kFloat32), truth, {1 << 18}).passed);
  // Unless the expected values are no finer themselves.
  EXPECT_TRUE(JudgeBox(truth.As(kFloat32), truth.As(kFloat16)).passed);
}

TEST(BlackBox, LargeValuesDoNotExcuseSmallOnes) {
  const std::pair<const char*, std::function<bool(int64_t)>> kSmall[] = {
      {"a row", [](int64_t i) { return i / 512 == 3; }},
      {"a column", [](int64_t i) { return i % 512 == 77; }},
      {"a stretch", [](int64_t i) { return i >= 1100 && i < 1300; }}};
  for (const auto& part : kSmall) {
    const auto scaled = [&](double factor) {
      return Changed(Normal("g", {40, 512}), kFloat64,
                     [&](double g, int64_t i) { return part.second(i) ? factor * g : g; });
    };
    EXPECT_TRUE(JudgeBox(scaled(2e-4).As(kFloat16), scaled(2e-4)).passed) << part.first;
    EXPECT_FALSE(JudgeBox(scaled(4e-4).As(kFloat16), scaled(2e-4)).passed) << part.first;
  }
}

TEST(BlackBox, AMasksFillExcusesNothing) {
  const auto masked = [](double factor) {
    return Changed(Normal("g", {32, 32}), kFloat64,
                   [&](double g, int64_t i) { return i % 32 > i / 32 ? g - 1e9 : factor * g; });
  };
  EXPECT_TRUE(JudgeBox(masked(1).As(kFloat32), masked(1)).passed);
  EXPECT_FALSE(JudgeBox(masked(1.01).As(kFloat32), masked(1)).passed);
}

TEST(BlackBox, PassesATailThatCancelsOnSortedInputs) {
  const Tensor x = Tabulate(kFloat16, {4096}, [](int64_t i) { return i / 256.0 - 8; });
  const Tensor truth = Changed(x, kFloat64, [](double v, int64_t) { return 1 + std::tanh(v); });
  for (const DType dtype : {kFloat16, kFloat32}) {
    const Tensor output =
        Changed(x, dtype, [&](double v, int64_t) { return 1 + RoundTo(std::tanh(v), dtype); });
    EXPECT_TRUE(JudgeBox(output, truth).passed) << Name(dtype);
  }
}

TEST(BlackBox, PassesALongPlainSumButNotALostTerm) {
  constexpr int64_t kTerms = 100000;
  for (const Distribution kind : {Distribution::kNormal, Distribution::kPositive}) {
    DotProducts sums(Generate("a", kFloat32, {6, kTerms}, {.distribution = kind}),
                     Generate("b", kFloat32, {20, kTerms}, {.distribution = kind}));
    const Tensor truth = sums.expected().values;
    EXPECT_TRUE(JudgeBox(sums.Summed(), truth, {kTerms}).passed);
    EXPECT_TRUE(JudgeBox(sums.Summed(), truth, {kTerms, sums.Summed(kFloat32, 256)}).passed);
    const int64_t lost = kind == Distribution::kNormal ? 1 : 8;
    EXPECT_FALSE(JudgeBox(sums.Summed(kFloat32, 1, lost), truth, {kTerms}).passed);
  }
}

TEST(BlackBox, LearnsFromTheFloat32RunWhatCancels) {
  constexpr int64_t kTerms = 2048;
  Tensor terms = Normal("x", {40, kTerms}, kFloat32);
  for (int64_t row = 0; row < 40; ++row) {
    double sum = 0;
    for (int64_t k = 1; k < kTerms; ++k) sum += terms.At(row * kTerms + k);
    terms.Set(row * kTerms, 0.01 - sum);
  }
  DotProducts sums(terms, Tabulate(kFloat32, {1, kTerms}, [](int64_t) { return 1; }));
  const Tensor truth = sums.expected().values;
  const BlackBox box = {kTerms, sums.Summed(kFloat32, 32)};
  EXPECT_FALSE(JudgeBox(sums.Summed(), truth, {kTerms}).passed);
  const Verdict verdict = JudgeBox(sums.Summed(), truth, box);
  EXPECT_TRUE(verdict.passed && !verdict.zeros_pass) << verdict.message;
  EXPECT_FALSE(JudgeBox(sums.Summed(kFloat32, 1, 1), truth, box).passed);
}

// softmax(q k^T / 8) v for heads of 64, with every intermediate tensor stored in `dtype`.
Tensor Attention(const std::vector<Tensor>& qkv, DType dtype, int64_t keys_left_out = 0) {
  const auto [q, k, v] = std::array{qkv[0].Values(), qkv[1].Values(), qkv[2].Values()};
  const int64_t length = qkv[0].shape()[0];
  Tensor output(dtype, qkv[0].shape());
  for (int64_t i = 0; i < length; ++i) {
    std::vector<double> weights(length - keys_left_out);
    double total = 0;
    for (size_t j = 0; j < weights.size(); ++j) {
      double score = 0;
      for (int d = 0; d < 64; ++d) score += q[64 * i + d] * k[64 * j + d];
      total += weights[j] = std::exp(RoundTo(score, dtype) / 8);
    }
    for (double& weight : weights) weight = RoundTo(weight / total, dtype);
    for (int d = 0; d < 64; ++d) {
      double sum = 0;
      for (size_t j = 0; j < weights.size(); ++j) sum += weights[j] * v[64 * j + d];
      output.Set(64 * i + d, sum);
    }
  }
  return output;
}

TEST(BlackBox, PassesAttentionThatStoresItsScoresNarrow) {
  for (const DType dtype : {kFloat16, kBfloat16}) {
    for (const double deviation : {1.0, 2.5}) {
      std::vector<Tensor> qkv;
      std::vector<Tensor> nudged;
      for (const char* name : {"q", "k", "v"}) {
        qkv.push_back(Changed(Normal(name, {96, 64}), dtype,
                              [&](double x, int64_t) { return deviation * x; }));
        const Tensor steps = Generate(name, kFloat64, {96, 64}, {.seed = 2});
        nudged.push_back(Changed(qkv.back(), kFloat32, [&](double x, int64_t i) {
          return x + x * std::ldexp(steps.At(i), -FormatOf(dtype).fraction_bits - 1);
        }));
      }
      const Tensor truth = Attention(qkv, kFloat64);
      const Tensor output = Attention(qkv, dtype);
      const BlackBox box = {96, Attention(qkv, kFloat32), {Attention(nudged, kFloat32)}};
      EXPECT_TRUE(JudgeBox(output, truth, box).passed) << Name(dtype) << deviation;
      // Large scores give most keys next to no weight, so there a whole tile of them is lost.
      EXPECT_FALSE(JudgeBox(Attention(qkv, dtype, deviation == 1 ? 1 : 16), truth, box).passed);
      // Only the nudged run shows how much large scores amplify their rounding.
      EXPECT_EQ(JudgeBox(output, truth).passed, deviation == 1) << Name(dtype) << deviation;
    }
  }
}

TEST(BlackBox, FailsRoundingInOneDirection) {
  const Tensor truth = Normal("g", {400});
  for (const Rounding mode : {Rounding::kTrunc, Rounding::kFloor, Rounding::kCeil}) {
    const Verdict verdict = JudgeBox(
        Changed(truth, kBfloat16, [&](double g, int64_t) { return RoundTo(g, kBfloat16, mode); }),
        truth);
    EXPECT_FALSE(verdict.passed);
    EXPECT_THAT(verdict.message, HasSubstr("one direction"));
  }
}

TEST(BlackBox, LetsAFewIntegersCrossABoundaryThatTheyLieOn) {
  // Every tenth value is a tie, which goes down to an even number.
  const Tensor truth =
      Tabulate(kFloat64, {2000}, [](int64_t i) { return i % 50 + (i % 10 == 0 ? 0.5 : 0.2); });
  const auto moved = [&](double by) {
    return Changed(truth, kFloat32, [&](double g, int64_t) { return g + by; });
  };
  const BlackBox box = {1, moved(0), {moved(1e-4), moved(-1e-4)}};
  const auto one_up = [&](const std::function<bool(int64_t)>& where) {
    return Changed(truth, kInt8, [&](double g, int64_t i) { return std::floor(g) + where(i); });
  };
  EXPECT_TRUE(JudgeBox(one_up([](int64_t i) { return i == 30; }), truth, box).passed);
  EXPECT_FALSE(JudgeBox(one_up([](int64_t i) { return i == 30; }), truth).passed);
  EXPECT_FALSE(JudgeBox(one_up([](int64_t i) { return i == 31; }), truth, box).passed);
  EXPECT_FALSE(JudgeBox(one_up([](int64_t i) { return i % 10 == 0; }), truth, box).passed);
}

TEST(BlackBox, ACheckThatZerosWouldPassSaysSo) {
  const Tensor truth = Generate("g", kFloat64, {500}, {.distribution = Distribution::kTiny});
  const auto zeros_pass = [&](const Criteria& criteria) {
    const Verdict verdict = JudgeBox(truth.As(kFloat16), truth, {}, criteria);
    EXPECT_TRUE(verdict.passed);
    EXPECT_EQ(verdict.zeros_pass, verdict.caveat.starts_with("an output of zeros"));
    return verdict.zeros_pass;
  };
  EXPECT_FALSE(zeros_pass({}));
  EXPECT_TRUE(zeros_pass({Standard::kMixed}));
  EXPECT_TRUE(zeros_pass({.tolerance = Tolerance{.atol = 0.01}}));
  EXPECT_TRUE(zeros_pass({.tolerance = Tolerance{.atol = 8e-4, .max_bad_fraction = 0.3}}));
  EXPECT_FALSE(zeros_pass({.tolerance = Tolerance{.atol = 0.01, .atol_follows_data = true}}));

  const Tensor zeros(kFloat16, {500});
  EXPECT_FALSE(JudgeBox(zeros, zeros.As(kFloat64)).zeros_pass);
}

TEST(BlackBox, TheDualStandardsTrustTheFloat32Run) {
  const Tensor truth = Normal("g", {500});
  const auto off_by = [&](double share) {
    return Changed(truth, kFloat32, [&](double g, int64_t) { return g + share * g; });
  };
  const BlackBox box = {1, off_by(0.01)};
  const Verdict verdict = JudgeBox(off_by(0.015), truth, box, {Standard::kDualL0});
  EXPECT_TRUE(verdict.passed);
  EXPECT_THAT(verdict.message, HasSubstr("float32 run"));
  EXPECT_FALSE(JudgeBox(off_by(0.015), truth, box, {Standard::kDualL2}).passed);
}

}  // namespace
}  // namespace tilebench
