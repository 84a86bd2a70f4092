#pragma once

#include "tilebench/chip/emulator/vector.h"

// Tuned paths for float16, bfloat16 and float32, which give the bits of arithmetic in double.
namespace tilebench {

constexpr bool FitsFloats(DType dtype) { return IsFloat(dtype) && dtype != DType::kFloat64; }

// For the operations that are exact, or round once, within one type. Returns false, having done
// nothing, for anything else.
bool ComputeInFloats(const Elementwise& operation, void* d, const void* a, const void* b,
                     int64_t count);

// A bit for each of up to 64 elements. Without `b`, they are set against the scalar.
uint64_t CompareFloats(Relation relation, DType dtype, const void* a, const void* b, float scalar,
                       int64_t count);

// The index of the first NaN, or else of the first maximum or minimum. There must be an element.
int64_t FindExtreme(VectorOp op, DType dtype, const void* values, int64_t count);

// How many floats of room AddInPairs needs after its values.
constexpr int64_t kPairSlack = 32;

// Adds neighbours, in place and level by level, until `sums` are left. Each sum rounds to `dtype`,
// and is held to its finite range if it `saturates`.
void AddInPairs(DType dtype, bool saturates, float* values, int64_t count, int64_t sums);

}  // namespace tilebench
