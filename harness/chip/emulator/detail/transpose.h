#pragma once

#include <cstddef>
#include <cstdint>

#include "tilebench/chip/emulator/address.h"
#include "tilebench/tensor/transpose.h"

namespace tilebench {

// Where the 16 blocks of a fractal are.
using FractalRows = const std::byte* [kFractalRows];

inline void RowsOf(const std::byte* fractal, FractalRows& rows) {
  for (int64_t row = 0; row < kFractalRows; ++row) rows[row] = fractal + row * kBlockBytes;
}

// `count` blocks of 2- or 4-byte elements become one row each column, `pitch` bytes apart. `count`
// is a multiple of 8.
template <typename T>
[[gnu::always_inline]] inline void TransposeBlocks(const std::byte* const* rows, int64_t count,
                                                   std::byte* to, int64_t pitch) {
  constexpr int kSide = Square<T>::kSide;
  for (int64_t row = 0; row < count; row += kSide) {
    std::byte* const left = to + row * sizeof(T);
    Square<T>::Transpose([&](int i) { return rows[row + i]; }, left, pitch);
    Square<T>::Transpose([&](int i) { return rows[row + i] + Square<T>::kBytes; },
                         left + kSide * pitch, pitch);
  }
}

}  // namespace tilebench
