#pragma once

#include <cstdint>

// The device helpers that the vendor's operator libraries share, under the name opbase.
namespace Ops::Base {  // NOLINT(readability-identifier-naming)

template <typename T>
constexpr T FloorDiv(T value, T divisor) {
  return value / divisor;
}
template <typename T>
constexpr T CeilDiv(T value, T divisor) {
  return static_cast<T>((static_cast<uint64_t>(value) + divisor - 1) / divisor);
}
template <typename T>
constexpr T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

constexpr uint32_t GetUbBlockSize() { return 32; }
constexpr uint32_t GetVRegSize() { return 256; }

}  // namespace Ops::Base
