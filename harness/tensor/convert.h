#pragma once

#include <cstdint>

#include "tilebench/tensor/dtype.h"
#include "tilebench/tensor/rounding.h"

// Array conversions on one thread, bit for bit what Load, Store and RoundTo give.
namespace tilebench {

void ToFloats(DType dtype, const void* source, int64_t count, float* destination);
void FromFloats(const float* source, int64_t count, DType dtype, void* destination);
void ToDoubles(DType dtype, const void* source, int64_t count, double* destination);
void FromDoubles(const double* source, int64_t count, DType dtype, void* destination);

// In place: each value becomes the one that `dtype` would hold.
void RoundAllTo(DType dtype, Rounding mode, double* values, int64_t count);
void RoundAllToIntegers(Rounding mode, double* values, int64_t count);

// For integer types only, and exact where a double is not. Narrowing keeps the low bits.
void ToIntegers(DType dtype, const void* source, int64_t count, int64_t* destination);
void FromIntegers(const int64_t* source, int64_t count, DType dtype, void* destination);

}  // namespace tilebench
