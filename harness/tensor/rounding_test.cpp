#include "tilebench/tensor/rounding.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tilebench/tensor/convert.h"
#include "tilebench/tensor/test_targets.h"

namespace tilebench {
namespace {

TEST(Rounding, FollowsIeeeAtTiesSubnormalsAndOverflow) {
  using enum Rounding;
  EXPECT_EQ(RoundTo(2049, DType::kFloat16), 2048);
  EXPECT_EQ(RoundTo(2051, DType::kFloat16), 2052);
  EXPECT_EQ(RoundTo(2049, DType::kFloat16, kNearestAway), 2050);
  EXPECT_EQ(RoundTo(0x1p-25, DType::kFloat16), 0);
  EXPECT_EQ(RoundTo(0x1p-40, DType::kFloat16, kCeil), 0x1p-24);
  EXPECT_EQ(RoundTo(65519.9, DType::kFloat16), 65504);
  EXPECT_EQ(RoundTo(65520, DType::kFloat16), HUGE_VAL);
  EXPECT_EQ(RoundTo(-1e9, DType::kFloat16, kCeil), -65504);
  EXPECT_EQ(RoundTo(257, DType::kBfloat16, kOdd), 258);
  EXPECT_EQ(RoundTo(-300, DType::kInt8), -128);
  EXPECT_EQ(RoundTo(NAN, DType::kInt32), 0);
}

// Every 16-bit value, every tie between two of them, and the numbers just beside each tie.
TEST(Rounding, ArraysConvertAsSingleValuesDoOnEverySimdTarget) {
  std::vector<uint16_t> all(1 << 16);
  std::iota(all.begin(), all.end(), 0);
  ForEachSimdTarget([&] {
    for (const DType dtype : {DType::kFloat16, DType::kBfloat16}) {
      std::vector<double> values(all.size());
      ToDoubles(dtype, all.data(), all.size(), values.data());
      for (size_t i = 0; i + 1 < all.size(); ++i) {
        ASSERT_TRUE(values[i] == Load(dtype, &all[i]) || std::isnan(Load(dtype, &all[i]))) << i;
        const double tie = (values[i] + values[i + 1]) / 2;
        values.insert(values.end(), {tie, tie * (1 - 1e-12), tie * (1 + 1e-12)});
      }
      std::vector<uint16_t> converted(values.size());
      std::vector<uint16_t> stored(values.size());
      FromDoubles(values.data(), values.size(), dtype, converted.data());
      for (size_t i = 0; i < values.size(); ++i) Store(values[i], dtype, &stored[i]);
      EXPECT_TRUE(converted == stored) << Name(dtype);
    }
  });
}

// Ties, their neighbours and the ends of every type's range, in both signs.
std::vector<double> AwkwardToRound() {
  std::vector<double> values = {0, HUGE_VAL, NAN, 65504, 65519, 65520, 0x1.ffp127, 1e300, 1e-320};
  for (int exponent = -152; exponent <= 130; exponent += std::abs(exponent) < 66 ? 1 : 3) {
    for (const int place : {1, 2, 8, 11, 24, 52}) {
      for (const int steps : {-1, 0, 1, 3}) {
        const double value = std::ldexp(1 + std::ldexp(steps, -place), exponent);
        values.insert(values.end(), {value, std::nextafter(value, 0), value * (1 + 1e-15)});
      }
    }
  }
  for (size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  return values;
}

TEST(Rounding, ArraysRoundAsSingleValuesDoInEveryTypeAndMode) {
  const std::vector<double> values = AwkwardToRound();
  const int64_t count = std::ssize(values);
  ForEachSimdTarget([&] {
    for (int type = 0; type < kDTypeCount; ++type) {
      const auto dtype = static_cast<DType>(type);
      for (int mode = 0; mode <= static_cast<int>(Rounding::kOdd); ++mode) {
        const auto rounding = static_cast<Rounding>(mode);
        std::vector<double> rounded = values;
        RoundAllTo(dtype, rounding, rounded.data(), count);
        std::vector<uint64_t> converted(count);
        std::vector<uint64_t> stored(count);
        FromDoubles(rounded.data(), count, dtype, converted.data());
        auto* element = reinterpret_cast<std::byte*>(stored.data());
        for (const double value : values) {
          Store(value, dtype, element, rounding);
          element += SizeOf(dtype);
        }
        ASSERT_TRUE(converted == stored) << Name(dtype) << " in mode " << mode;

        std::vector<double> loaded(count);
        ToDoubles(dtype, stored.data(), count, loaded.data());
        const auto same = [](double a, double b) { return a == b || std::isnan(a + b); };
        ASSERT_TRUE(std::ranges::equal(loaded, rounded, same)) << Name(dtype);
      }
    }
  });
}

}  // namespace
}  // namespace tilebench
