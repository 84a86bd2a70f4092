#pragma once

#include <bit>
#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/rearrange.h"

namespace AscendC {

// Each limit is a scalar, or fills the first `count` elements of a tensor. An integer type has Max,
// Min and Lowest only.
template <typename T>
class NumericLimits {
  static constexpr bool kIsInteger = std::is_integral_v<T>;
  static constexpr int kFractionBits = sizeof(T) == 4 ? 23 : std::is_same_v<T, half> ? 10 : 7;
  static constexpr uint64_t kSign = uint64_t{1} << (8 * sizeof(T) - 1);
  static constexpr uint64_t kLeastNormal = uint64_t{1} << kFractionBits;
  static constexpr uint64_t kInfinity = kSign - kLeastNormal;
  static constexpr uint64_t kLeastInteger = std::is_signed_v<T> ? kSign : 0;

  static constexpr T FromBits(uint64_t bits) {
    if constexpr (kIsInteger) {
      return static_cast<T>(bits);
    } else {
      using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
      return std::bit_cast<T>(static_cast<Bits>(bits));
    }
  }

 public:
#define TILEBENCH_LIMIT(Name, bits)                    \
  static constexpr T Name() { return FromBits(bits); } \
  static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }
  TILEBENCH_LIMIT(Max, (kIsInteger ? kLeastInteger : kInfinity) - 1)
  TILEBENCH_LIMIT(Lowest, kIsInteger ? kLeastInteger : kSign | (kInfinity - 1))
  TILEBENCH_LIMIT(Min, kIsInteger ? kLeastInteger : kLeastNormal)
  TILEBENCH_LIMIT(DeNormMin, 1)
  TILEBENCH_LIMIT(Infinity, kInfinity)
  TILEBENCH_LIMIT(NegativeInfinity, kSign | kInfinity)
  TILEBENCH_LIMIT(QuietNaN, kInfinity | kLeastNormal / 2)
  TILEBENCH_LIMIT(SignalingNaN, kInfinity | kLeastNormal / 4)
#undef TILEBENCH_LIMIT
};

}  // namespace AscendC
