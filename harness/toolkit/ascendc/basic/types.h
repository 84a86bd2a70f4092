#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tilebench/chip/emulator/copy.h"
#include "tilebench/tensor/float_bits.h"
#include "tilebench/tensor/rounding.h"

namespace tilebench::ascendc::detail {

// Users' kernels get the compiler's own half where it has one, since no class can mix with float in
// a conditional expression. No function of the library takes or returns it.
#if defined(__TILEBENCH__) && defined(__FLT16_MAX__) && \
    (defined(__x86_64__) || defined(__clang__) || __GNUC__ >= 13)
#define TILEBENCH_BUILT_IN_HALF
#endif

// A 16-bit float. Arithmetic happens in float, and rounds when it is stored.
template <DType kType>
struct Float16Bits {
  Float16Bits() = default;
  template <typename T>
  requires(!std::is_class_v<T> && std::is_convertible_v<T, float>) constexpr Float16Bits(T value)
      : bits(Narrow(static_cast<float>(value))) {}
  template <DType kOther>
  constexpr explicit Float16Bits(Float16Bits<kOther> value) : bits(Narrow(value)) {}

  constexpr operator float() const {
    return kType == DType::kFloat16 ? Float16ToFloat(bits) : Bfloat16ToFloat(bits);
  }
  constexpr Float16Bits operator-() const { return -static_cast<float>(*this); }
  constexpr Float16Bits& operator+=(float other) { return *this = *this + other; }
  constexpr Float16Bits& operator-=(float other) { return *this = *this - other; }
  constexpr Float16Bits& operator*=(float other) { return *this = *this * other; }
  constexpr Float16Bits& operator/=(float other) { return *this = *this / other; }

  uint16_t bits;

 private:
  static constexpr uint16_t Narrow(float value) {
    return kType == DType::kFloat16 ? FloatToFloat16(value) : FloatToBfloat16(value);
  }
};

}  // namespace tilebench::ascendc::detail

#ifdef TILEBENCH_BUILT_IN_HALF
using half = _Float16;
#else
using half = tilebench::ascendc::detail::Float16Bits<tilebench::DType::kFloat16>;
#endif
using float16_t = half;
using float32_t = float;
using bfloat16_t = tilebench::ascendc::detail::Float16Bits<tilebench::DType::kBfloat16>;

namespace tilebench::ascendc::detail {

template <typename T>
constexpr DType DTypeOf() {
  if constexpr (std::is_same_v<T, half>) {
    return DType::kFloat16;
  } else if constexpr (std::is_same_v<T, bfloat16_t>) {
    return DType::kBfloat16;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::kFloat32 : DType::kFloat64;
  } else {
    static_assert(std::is_integral_v<T>, "tilebench has no arithmetic on this element type");
    constexpr DType kIntegers[][2] = {{DType::kUint8, DType::kInt8},
                                      {DType::kUint16, DType::kInt16},
                                      {DType::kUint32, DType::kInt32},
                                      {DType::kUint64, DType::kInt64}};
    return kIntegers[std::bit_width(sizeof(T)) - 1][std::is_signed_v<T>];
  }
}

template <typename T>
Pattern PatternOf(const T& value) {
  Pattern pattern{.bytes = sizeof value};
  std::memcpy(&pattern.bits, &value, sizeof value);
  return pattern;
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// The functions that turn calls into the emulator's instructions.
namespace lowering = ::tilebench::ascendc::detail;

enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX,
};
using QuePosition = TPosition;

// Half a byte. A LocalTensor of it is a reinterpreted one, and only Cast takes it.
struct int4b_t {};

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
};

constexpr int32_t ONE_BLK_SIZE = 32;
constexpr int32_t ONE_BLOCK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr int32_t DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;

// In bytes. Before the 950, the vendor's own calls keep the last 8 KiB of UB for themselves.
#if defined(__DAV_C310__)
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE;
#else
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - 8 * 1024;
#endif

template <typename T>
using PrimT = T;
template <typename T, typename U>
using IsSameType = std::is_same<T, U>;
template <bool kCondition, typename T, typename U>
using Conditional = std::conditional<kCondition, T, U>;
template <typename T, typename... Candidates>
constexpr bool SupportType() {
  return (std::is_same_v<T, Candidates> || ...);
}

namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::is_same,
    std::is_same_v, std::is_floating_point, std::is_floating_point_v, std::is_integral,
    std::is_integral_v, std::integral_constant, std::true_type, std::false_type;
template <typename T, typename U>
constexpr auto min(T a, U b) {
  return a < b ? a : b;
}
template <typename T, typename U>
constexpr auto max(T a, U b) {
  return a < b ? b : a;
}
}  // namespace Std

}  // namespace AscendC

namespace tik2 = AscendC;  // its name until 2023

namespace tilebench::ascendc::detail {

constexpr Rounding RoundingOf(AscendC::RoundMode mode) {
  using enum Rounding;
  constexpr Rounding kRoundings[] = {kNearestEven, kNearestEven, kFloor, kCeil,
                                     kNearestAway, kTrunc,       kOdd};
  return kRoundings[static_cast<int>(mode)];
}

}  // namespace tilebench::ascendc::detail
