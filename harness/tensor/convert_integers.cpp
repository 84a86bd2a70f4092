#include <cstddef>
#include <cstring>

#include "tilebench/tensor/convert.h"

namespace tilebench {
namespace {

// Calls visit with a zero of the C++ type that stores an integer type.
void WithStorageOf(DType dtype, const auto& visit) {
  const bool is_signed = Lowest(dtype) < 0;
  switch (SizeOf(dtype)) {
    case 1:
      return is_signed ? visit(int8_t{}) : visit(uint8_t{});
    case 2:
      return is_signed ? visit(int16_t{}) : visit(uint16_t{});
    case 4:
      return is_signed ? visit(int32_t{}) : visit(uint32_t{});
    default:
      return visit(int64_t{});
  }
}

}  // namespace

void ToIntegers(DType dtype, const void* source, int64_t count, int64_t* destination) {
  WithStorageOf(dtype, [=](auto element) {
    const auto* bytes = static_cast<const std::byte*>(source);
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(&element, bytes + i * sizeof element, sizeof element);
      destination[i] = int64_t{element};
    }
  });
}

void FromIntegers(const int64_t* source, int64_t count, DType dtype, void* destination) {
  WithStorageOf(dtype, [=](auto element) {
    auto* bytes = static_cast<std::byte*>(destination);
    for (int64_t i = 0; i < count; ++i) {
      element = static_cast<decltype(element)>(source[i]);
      std::memcpy(bytes + i * sizeof element, &element, sizeof element);
    }
  });
}

}  // namespace tilebench
