#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/elementwise.h"
#include "tilebench/chip/emulator/routine.h"

// Vector arithmetic in double, which has over twice float32's precision. The bits are the same on
// every SIMD target.
namespace tilebench {

// How many elements are widened on the stack at once.
constexpr int64_t kBatchLength = 512;

// d[i] = op(d[i], a[i], b[i]). Operations on bits, and casts, give a[i].
void CombineDoubles(VectorOp op, double* d, const double* a, const double* b, int64_t count);

// d[i] = routine(a[i], b[i]). `d` may be `a` or `b`.
void EvaluateDoubles(Routine routine, double* d, const double* a, const double* b, int64_t count);

}  // namespace tilebench
