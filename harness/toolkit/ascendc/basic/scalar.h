#pragma once

#include <bit>
#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/types.h"

// The scalar unit's own arithmetic. The kernel compiler counts it as the kernel's, unlike the code
// of our other headers.
namespace AscendC {

constexpr int32_t CeilDivision(int32_t value, int32_t unit) {
  return unit == 0 ? 0 : (value + unit - 1) / unit;
}
constexpr uint32_t DivCeil(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit; }
constexpr uint32_t Ceil(uint32_t value, uint32_t unit) { return DivCeil(value, unit); }
constexpr uint32_t ConstCeil(uint32_t value, uint32_t unit) { return DivCeil(value, unit); }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }

template <typename T>
constexpr float ToFloat(const T& value) {
  return static_cast<float>(value);
}
constexpr bfloat16_t ToBfloat16(float value) { return value; }
constexpr float Cast(bfloat16_t value) { return value; }
constexpr bfloat16_t Cast(float value) { return value; }

template <typename From, typename To, RoundMode kMode>
To Cast(From value) {
  return static_cast<To>(
      RoundTo(static_cast<double>(value), lowering::DTypeOf<To>(), lowering::RoundingOf(kMode)));
}
template <typename From, typename To, RoundMode kMode>
To ScalarCast(From value) {
  return Cast<From, To, kMode>(value);
}

template <int kBit>
constexpr int64_t GetBitCount(uint64_t value) {
  return std::popcount(kBit == 1 ? value : ~value);
}
template <int kBit>
constexpr int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<kBit>(value);
}
// The position of the lowest such bit, or -1.
template <int kBit>
constexpr int64_t GetSFFValue(uint64_t value) {
  return GetBitCount<kBit>(value) == 0 ? -1 : std::countr_zero(kBit == 1 ? value : ~value);
}
template <int kBit>
constexpr int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<kBit>(value);
}
constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) {
  const auto differing = static_cast<uint64_t>(value < 0 ? ~value : value);
  return differing == 0 ? -1 : std::countl_zero(differing) - 1;
}
constexpr int64_t CountLeadingZero(uint64_t value) { return std::countl_zero(value); }
constexpr int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

}  // namespace AscendC
