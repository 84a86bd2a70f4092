#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "tilebench/tensor/float_bits.h"

// Stands in for opdev/fp16_t.h and opdev/bfloat16.h: the host's 16-bit floats.
namespace tilebench::program {

// Arithmetic on two of one type rounds to it. With any other number, it happens in float.
template <uint16_t (*kNarrow)(float), float (*kWiden)(uint16_t)>
struct HostFloat16 {
  constexpr HostFloat16() = default;
  template <typename Number>
  requires std::is_convertible_v<Number, float>
  constexpr HostFloat16(Number number) : val(kNarrow(static_cast<float>(number))) {}

  constexpr operator float() const { return kWiden(val); }
  // NOLINTNEXTLINE(readability-identifier-naming): the vendor's name
  [[nodiscard]] constexpr float toFloat() const { return *this; }
  constexpr HostFloat16& operator+=(float other) { return *this = *this + other; }
  constexpr HostFloat16& operator-=(float other) { return *this = *this - other; }
  constexpr HostFloat16& operator*=(float other) { return *this = *this * other; }
  constexpr HostFloat16& operator/=(float other) { return *this = *this / other; }

#define TILEBENCH_ROUNDING_OPERATOR(op)                      \
  template <std::same_as<HostFloat16> Same>                  \
  friend constexpr HostFloat16 operator op(Same a, Same b) { \
    return a.toFloat() op b.toFloat();                       \
  }
  TILEBENCH_ROUNDING_OPERATOR(+)
  TILEBENCH_ROUNDING_OPERATOR(-)
  TILEBENCH_ROUNDING_OPERATOR(*)
  TILEBENCH_ROUNDING_OPERATOR(/)
#undef TILEBENCH_ROUNDING_OPERATOR

  union {
    uint16_t val = 0;
    uint16_t value;
  };
};

}  // namespace tilebench::program

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
namespace op {
using fp16_t =
    tilebench::program::HostFloat16<tilebench::FloatToFloat16, tilebench::Float16ToFloat>;
using bfloat16 =
    tilebench::program::HostFloat16<tilebench::FloatToBfloat16, tilebench::Bfloat16ToFloat>;
}  // namespace op
// NOLINTEND(readability-identifier-naming)
