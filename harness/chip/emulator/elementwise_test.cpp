#include "tilebench/chip/emulator/elementwise.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "tilebench/chip/emulator/detail/double_arithmetic.h"
#include "tilebench/tensor/convert.h"
#include "tilebench/tensor/generate.h"
#include "tilebench/tensor/test_targets.h"

namespace tilebench {
namespace {

TEST(Compute, RandomBitsRoundAsExactArithmeticDoesOnEverySimdTarget) {
  constexpr int kCount = 1003;
  std::mt19937 random(2);
  std::vector<uint8_t> a(4 * kCount);
  std::vector<uint8_t> b(4 * kCount);
  for (auto* bytes : {&a, &b}) std::ranges::generate(*bytes, std::ref(random));
  ForEachSimdTarget([&] {
    for (const DType dtype : {DType::kFloat16, DType::kBfloat16, DType::kFloat32}) {
      for (const VectorOp op : {VectorOp::kAdd, VectorOp::kMul, VectorOp::kDiv}) {
        std::vector<uint8_t> computed(a.size());
        std::vector<uint8_t> wanted(a.size());
        Compute({op, dtype, dtype}, computed.data(), a.data(), b.data(), kCount);
        for (int at = 0; at < kCount * SizeOf(dtype); at += SizeOf(dtype)) {
          const double x = Load(dtype, &a[at]);
          const double y = Load(dtype, &b[at]);
          Store(op == VectorOp::kAdd   ? x + y
                : op == VectorOp::kMul ? x * y
                                       : x / y,
                dtype, &wanted[at]);
        }
        EXPECT_TRUE(computed == wanted) << Name(dtype);
      }
    }
  });
}

double InDouble(VectorOp op, double x) {
  CombineDoubles(op, &x, &x, &x, 1);
  return x;
}

TEST(PortableMath, AgreesWithTheCLibrary) {
  using enum VectorOp;
  for (int step = -2000; step <= 2000; ++step) {
    const double x = step * 0.0517;
    EXPECT_NEAR(InDouble(kExp, x) / std::exp(x), 1, 1e-15);
    EXPECT_NEAR(InDouble(kLn, std::exp(x)), std::log(std::exp(x)), 1e-15 * std::abs(x));
  }
  EXPECT_EQ(InDouble(kExp, -HUGE_VAL), 0);
  EXPECT_EQ(InDouble(kExp, HUGE_VAL), HUGE_VAL);
  EXPECT_EQ(InDouble(kLn, 0), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(InDouble(kLn, -1)));
}

TEST(PortableMath, GivesTheSameBitsOnEverySimdTarget) {
  constexpr int kCount = 1003;
  const auto special = [](const char* name) {
    std::vector<double> values =
        Generate(name, DType::kFloat32, {kCount}, {.distribution = Distribution::kSpecial})
            .Values();
    for (int i = 0; i < kCount; ++i) values[i] *= 1 << i % 7;
    return values;
  };
  const std::vector<double> a = special("a");
  const std::vector<double> b = special("b");
  const auto all_results = [&] {
    std::vector<uint64_t> bits;
    std::vector<double> d;
    const auto keep = [&] {
      bits.resize(bits.size() + kCount);
      FromDoubles(d.data(), kCount, DType::kFloat64, &bits[bits.size() - kCount]);
    };
    for (int op = 0; op <= static_cast<int>(VectorOp::kMulDstAddRelu); ++op) {
      d = b;
      CombineDoubles(static_cast<VectorOp>(op), d.data(), a.data(), b.data(), kCount);
      keep();
    }
    for (int routine = 0; routine < static_cast<int>(Routine::kXor); ++routine) {
      EvaluateDoubles(static_cast<Routine>(routine), d.data(), a.data(), b.data(), kCount);
      keep();
    }
    return bits;
  };
  const std::vector<uint64_t> first = all_results();
  ForEachSimdTarget([&] { EXPECT_TRUE(all_results() == first); });
}

}  // namespace
}  // namespace tilebench
