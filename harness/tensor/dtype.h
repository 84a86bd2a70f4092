#pragma once

#include <cstdint>
#include <string_view>

namespace tilebench {

enum class DType : uint8_t {
  kBool,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat16,
  kBfloat16,
  kFloat32,
  kFloat64,
};
constexpr int kDTypeCount = static_cast<int>(DType::kFloat64) + 1;

// Inside SizeOf, it would be built on the stack at every call.
constexpr int64_t kDTypeBytes[kDTypeCount] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
constexpr int64_t SizeOf(DType dtype) { return kDTypeBytes[static_cast<int>(dtype)]; }

constexpr bool IsFloat(DType dtype) { return dtype >= DType::kFloat16; }

// NumPy's name, or "bfloat16".
std::string_view Name(DType dtype);
// Throws InputError with the nearest right name.
DType ParseDType(std::string_view name);

// A binary floating-point format. Its normal numbers are 1.f * 2^e, min_exponent <= e <=
// max_exponent.
struct FloatFormat {
  int fraction_bits;
  int min_exponent;
  int max_exponent;
};
// Takes a float type.
FloatFormat FormatOf(DType dtype);

// The finite range of any type.
double Lowest(DType dtype);
double Highest(DType dtype);

}  // namespace tilebench
