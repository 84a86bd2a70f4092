#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tilebench/chip/emulator/copy.h"
#include "tilebench/tensor/float_bits.h"
#include "tilebench/tensor/rounding.h"
#include "tilebench/toolkit/ascendc/basic/constants.h"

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

template <size_t kBytes>
using UnsignedOfSize =
    std::conditional_t<kBytes <= 2, std::conditional_t<kBytes == 1, uint8_t, uint16_t>,
                       std::conditional_t<kBytes == 4, uint32_t, uint64_t>>;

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

// Half a byte. Tensors of it count in these, but only copies and conversions take them.
struct int4b_t {
  int4b_t() = default;
  constexpr int4b_t(int value) : bits(value & 15) {}
  uint8_t bits;
};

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

template <typename T>
using PrimT = T;
template <typename T, typename U>
using IsSameType = std::is_same<T, U>;
using TrueType = std::true_type;
using FalseType = std::false_type;
template <bool kCondition, typename T, typename U>
using Conditional = std::conditional<kCondition, T, U>;
template <typename T, typename... Candidates>
constexpr bool SupportType() {
  return (std::is_same_v<T, Candidates> || ...);
}

namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::is_same,
    std::is_same_v, std::is_floating_point, std::is_floating_point_v, std::is_integral,
    std::is_integral_v, std::integral_constant, std::true_type, std::false_type, std::is_void_v,
    std::is_base_of, std::is_base_of_v, std::remove_cv_t, std::remove_cvref_t,
    std::remove_reference_t, std::remove_pointer_t;
template <typename T, typename... Candidates>
constexpr bool is_one_of_v = SupportType<T, Candidates...>();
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

template <typename T>
constexpr int64_t BytesOf(int64_t count) {
  return std::is_same_v<T, AscendC::int4b_t> ? count / 2 : count * static_cast<int64_t>(sizeof(T));
}
template <typename T>
constexpr int64_t ElementsIn(int64_t bytes) {
  return std::is_same_v<T, AscendC::int4b_t> ? bytes * 2 : bytes / static_cast<int64_t>(sizeof(T));
}

// The one way in which a name that compiles but is not emulated fails: an illegal_instruction fault
// that names `what`.
[[noreturn]] void Unsupported(const char* what);

constexpr Rounding RoundingOf(AscendC::RoundMode mode) {
  using enum Rounding;
  constexpr Rounding kRoundings[] = {kNearestEven, kNearestEven, kFloor, kCeil,
                                     kNearestAway, kTrunc,       kOdd};
  return kRoundings[static_cast<int>(mode)];
}

}  // namespace tilebench::ascendc::detail
