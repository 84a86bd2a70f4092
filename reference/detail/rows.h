#pragma once

#include <cstdint>

// Element by element over rows of `count` doubles, with the same bits on every SIMD target.
namespace tilebench::reference {

// sums[i] += terms[i]
void AddRow(const double* terms, int64_t count, double* sums);
// sums[i] += left[i] * right[i]
void AddRowProducts(const double* left, const double* right, int64_t count, double* sums);
// largest[i] = max(largest[i], |values[i]|), where that is finite.
void KeepLargestFinite(const double* values, int64_t count, double* largest);

}  // namespace tilebench::reference
