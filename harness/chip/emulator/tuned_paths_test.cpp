// Each path in float lanes gives the bits of plain arithmetic in double, on every SIMD target.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

#include "tilebench/chip/emulator/detail/double_arithmetic.h"
#include "tilebench/chip/emulator/detail/estimates.h"
#include "tilebench/chip/emulator/detail/float_arithmetic.h"
#include "tilebench/tensor/convert.h"
#include "tilebench/tensor/test_targets.h"

namespace tilebench {
namespace {

constexpr DType kFloatTypes[] = {DType::kFloat16, DType::kBfloat16, DType::kFloat32};

struct Elements {
  Elements(DType type, const std::vector<double>& reals)
      : dtype(type), count(std::ssize(reals)), bytes(count * SizeOf(type)), values(count) {
    FromDoubles(reals.data(), count, dtype, bytes.data());
    ToDoubles(dtype, bytes.data(), count, values.data());
  }
  [[nodiscard]] const std::byte* At(int64_t index) const { return &bytes[index * SizeOf(dtype)]; }

  DType dtype;
  int64_t count;
  std::vector<std::byte> bytes;
  std::vector<double> values;
};

// Every value of a 16-bit type. Of float32, random bits and as many values of ordinary size.
Elements WideSample(DType dtype, int seed) {
  constexpr int kCount = (1 << 16) + 5;
  std::mt19937 random(seed);
  std::vector<uint16_t> bits(size_t{2} * kCount);
  std::iota(bits.begin(), bits.end(), 0);
  if (dtype == DType::kFloat32 || seed > 1) std::ranges::generate(bits, std::ref(random));
  std::vector<double> values(kCount);
  ToDoubles(dtype, bits.data(), kCount, values.data());
  for (int i = 0; dtype == DType::kFloat32 && i < kCount / 2; ++i) {
    values[i] = std::ldexp(static_cast<int32_t>(random()), -24 - i % 8);
  }
  std::ranges::copy(std::vector{0.0, -0.0, HUGE_VAL, -HUGE_VAL, 1.0}, values.end() - 5);
  return {dtype, values};
}

// Few different values, so that there are ties, and zeros of both signs.
Elements CoarseSample(DType dtype, int count, std::mt19937& random) {
  std::vector<double> values(count);
  const int range = 1 + static_cast<int>(random() % 40);
  const bool is_odd = random() % 4 == 0;
  for (double& value : values) {
    value = static_cast<int>(random() % range) * (random() % 2 == 0 ? 1000.3 : -1000.3);
    if (is_odd && random() % 30 == 0) value = random() % 3 == 0 ? NAN : value * HUGE_VAL;
  }
  return {dtype, values};
}

TEST(TunedPaths, ComputeEachOperationAsInDouble) {
  for (const DType dtype : kFloatTypes) {
    const Elements a = WideSample(dtype, 1);
    const Elements b = WideSample(dtype, 2);
    for (auto op = VectorOp::kAbs; op <= VectorOp::kSubRelu;
         op = static_cast<VectorOp>(static_cast<int>(op) + 1)) {
      if (op == VectorOp::kNot || (op >= VectorOp::kAnd && op < VectorOp::kLeakyRelu)) continue;
      for (const std::optional<double> scalar : {std::optional<double>(), {0.375}}) {
        const std::vector<double> seconds = scalar ? std::vector(a.count, *scalar) : b.values;
        std::vector<double> exact(a.count);
        CombineDoubles(op, exact.data(), a.values.data(), seconds.data(), a.count);
        const Elements wanted(dtype, exact);
        ForEachSimdTarget([&] {
          std::vector<std::byte> d = a.bytes;
          Compute({op, dtype, dtype, scalar}, d.data(), d.data(), scalar ? nullptr : b.At(0),
                  a.count);
          EXPECT_EQ(std::memcmp(d.data(), wanted.At(0), d.size()), 0)
              << Name(dtype) << " " << static_cast<int>(op);
        });
      }
    }
  }
}

TEST(TunedPaths, EstimateOnlyWhatIsCertain) {
  using enum Estimated;
  for (const DType dtype : kFloatTypes) {
    const Elements a = WideSample(dtype, 1);
    const std::vector<double> b(a.count, 1.703125);
    for (const auto& [function, routine] : {std::pair{kErf, Routine::kErf},
                                            {kTanh, Routine::kTanh},
                                            {kSigmoid, Routine::kSigmoid},
                                            {kGelu, Routine::kGelu},
                                            {kSwish, Routine::kSwish}}) {
      std::vector<double> exact(a.count);
      EvaluateDoubles(routine, exact.data(), a.values.data(), b.data(), a.count);
      const Elements wanted(dtype, exact);
      const Estimate estimate{function, dtype, b[0]};
      ForEachSimdTarget([&] {
        std::vector<std::byte> d = a.bytes;
        int64_t left = 0;
        EstimateOr(estimate, d.data(), d.data(), a.count, [&](int64_t first, int64_t count) {
          std::memcpy(&d[first * SizeOf(dtype)], wanted.At(first), count * SizeOf(dtype));
          left += count;
        });
        EXPECT_EQ(std::memcmp(d.data(), wanted.At(0), d.size()), 0)
            << Name(dtype) << " " << static_cast<int>(estimate.function);
        // Plain code estimates nothing.
        EXPECT_TRUE(left == a.count || left < a.count / 2) << left;
      });
    }
  }
}

TEST(TunedPaths, RaiseOneBaseAsAnyOther) {
  const Elements exponents = WideSample(DType::kFloat32, 1);
  const auto powers = [&](double last_base) {
    std::vector<double> d(exponents.count, std::numbers::e);
    d.back() = last_base;
    EvaluateDoubles(Routine::kPower, d.data(), d.data(), exponents.values.data(), exponents.count);
    d.pop_back();
    return Elements(DType::kFloat64, d).bytes;
  };
  EXPECT_TRUE(powers(std::numbers::e) == powers(2));
}

TEST(TunedPaths, CompareAndFindExtremesElementByElement) {
  ForEachSimdTarget([] {
    std::mt19937 random(3);
    for (int trial = 0; trial < 600; ++trial) {
      const DType dtype = kFloatTypes[trial % 3];
      const Elements a = CoarseSample(dtype, 1 + trial % 131, random);
      const Elements b = CoarseSample(dtype, 64, random);
      const auto relation = static_cast<Relation>(trial / 3 % 6);
      const int64_t count = std::min<int64_t>(a.count, 64);
      uint64_t bits = 0;
      uint64_t scalar_bits = 0;
      for (int64_t i = 0; i < count; ++i) {
        bits |= uint64_t{Holds(relation, a.values[i], b.values[i])} << i;
        scalar_bits |= uint64_t{Holds(relation, a.values[i], b.values[0])} << i;
      }
      EXPECT_EQ(CompareFloats(relation, dtype, a.At(0), b.At(0), 0, count), bits);
      EXPECT_EQ(CompareFloats(relation, dtype, a.At(0), nullptr, b.values[0], count), scalar_bits);

      const auto nan = std::ranges::find_if(a.values, [](double x) { return std::isnan(x); });
      const auto first = [&](auto extreme) {
        return (nan != a.values.end() ? nan : extreme) - a.values.begin();
      };
      EXPECT_EQ(FindExtreme(VectorOp::kMax, dtype, a.At(0), a.count),
                first(std::ranges::max_element(a.values)));
      EXPECT_EQ(FindExtreme(VectorOp::kMin, dtype, a.At(0), a.count),
                first(std::ranges::min_element(a.values)));
    }
  });
}

TEST(TunedPaths, AddPairsAsATreeThatRoundsEverySum) {
  ForEachSimdTarget([] {
    std::mt19937 random(4);
    for (int trial = 0; trial < 240; ++trial) {
      const DType dtype = kFloatTypes[trial % 3];
      const bool saturates = trial % 2 == 0;
      const int sums = trial % 5 < 2 ? 1 : 1 + trial % 7;
      const Elements a = CoarseSample(dtype, sums == 1 ? 1 + trial : sums << trial % 8, random);
      std::vector<double> level = a.values;
      while (std::ssize(level) > sums) {
        if (level.size() % 2 != 0) level.push_back(-0.0);
        for (size_t i = 0; i < level.size() / 2; ++i) {
          level[i] = RoundTo(level[2 * i] + level[2 * i + 1], dtype);
          if (saturates && SizeOf(dtype) == 2) {
            level[i] = std::clamp(level[i], Lowest(dtype), Highest(dtype));
          }
        }
        level.resize(level.size() / 2);
      }
      std::vector<float> values(a.values.begin(), a.values.end());
      values.resize(a.count + kPairSlack);
      AddInPairs(dtype, saturates, values.data(), a.count, sums);
      EXPECT_TRUE(Elements(DType::kFloat32, {values.begin(), values.begin() + sums}).bytes ==
                  Elements(DType::kFloat32, level).bytes)
          << trial;
    }
  });
}

}  // namespace
}  // namespace tilebench
