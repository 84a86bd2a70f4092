#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/matmul/matmul.h"

// What a kernel gains by including one of the vendor's Matmul headers. kernel_operator.h leaves it
// out, since other kernels use these names for their own ends.

using namespace AscendC::matmul_options;  // NOLINT(google-build-using-namespace)

namespace tilebench::ascendc::detail {

// A uint16_t parameter that loses to any overload of the kernel's own.
struct Uint16Argument {
  template <typename Integer>
  requires std::is_convertible_v<Integer, uint16_t>
  constexpr Uint16Argument(Integer argument) : value(static_cast<uint16_t>(argument)) {}
  uint16_t value;
};

}  // namespace tilebench::ascendc::detail

namespace AscendC {

using matmul_options::DataCopyOutParams;

// The type of the sums in L0C.
template <typename Input>
struct GetMmDstType {
  using Type = std::conditional_t<SupportType<Input, int8_t, int4b_t>(), int32_t, float>;
};

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1;
}

// As on a chip, these two cut their arguments to 16 bits.
constexpr uint16_t CeilDiv(lowering::Uint16Argument dividend, lowering::Uint16Argument divisor) {
  return (dividend.value + divisor.value - 1) / divisor.value;
}
constexpr uint16_t CeilAlign(lowering::Uint16Argument size, lowering::Uint16Argument unit) {
  return CeilDiv(size, unit) * unit.value;
}

// The empty packs make these lose to a kernel's own template of the same form.
template <typename T, typename... None>
requires(sizeof...(None) == 0 && std::is_integral_v<T>) constexpr T
    Ceil(T value, T unit, None... /*none*/) {
  return (value + unit - 1) / unit;
}
template <typename T, typename... None>
requires(sizeof...(None) == 0 && std::is_integral_v<T>) constexpr T
    CeilAlign(T value, T unit, None... /*none*/) {
  return (value + unit - 1) / unit * unit;
}
template <typename T, typename... None>
requires(sizeof...(None) == 0 && std::is_integral_v<T>) constexpr T
    Align(T value, T unit, None... /*none*/) {
  return unit == 0 ? 0 : (value + unit - 1) / unit * unit;
}
template <typename T, typename... None>
requires(sizeof...(None) == 0 && std::is_integral_v<T>) constexpr T
    AlignDown(T value, T unit, None... /*none*/) {
  return unit == 0 ? 0 : value / unit * unit;
}

}  // namespace AscendC
