#pragma once

#include <cstdint>

#include "tilebench/chip/device/call.h"
#include "tilebench/toolkit/ascendc/basic/types.h"

namespace tilebench::ascendc::detail {

// The elements of a copy or a load. Two of int4 count as one of a byte.
struct MovedType {
  ElementType type;
  int64_t bytes;
};

// A type of the kernel's own moves as an unsigned integer does.
template <typename T>
constexpr MovedType MovedTypeOf() {
  if constexpr (std::is_same_v<T, AscendC::int4b_t>) {
    return {ElementType::Int4(), 1};
  } else if constexpr (std::is_arithmetic_v<T> || AscendC::SupportType<T, half, bfloat16_t>()) {
    return {DTypeOf<T>(), sizeof(T)};
  } else {
    return {DTypeOf<UnsignedOfSize<sizeof(T)>>(), sizeof(T)};
  }
}

}  // namespace tilebench::ascendc::detail
