#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/dsp.h"

// The host loops behind the DSP's instructions.
namespace tilebench::dsp {

// A View in host memory.
template <typename T>
struct Rows {
  T* data = nullptr;
  int64_t row_pitch = 0;
  int64_t plane_pitch = 0;

  [[nodiscard]] T* At(int64_t plane, int64_t row) const {
    return data + plane * plane_pitch + row * row_pitch;
  }
};

template <typename To, typename From, typename Visit>
void ForEachRowPair(const Rows<To>& to, const Rows<From>& from, const Size& size, Visit visit) {
  for (int64_t plane = 0; plane < size.planes; ++plane) {
    for (int64_t row = 0; row < size.rows; ++row) visit(to.At(plane, row), from.At(plane, row));
  }
}

struct Products {
  Rows<float> sums;
  Rows<float> a;
  Rows<float> b;
  Size size;
};

// The arithmetic of MultiplyAdd and of MatrixMultiplyAdd, with the same bits on every SIMD target.
void SumElementProducts(const Products& products);
void SumMatrixProducts(const Products& products, int64_t depth, Sums start);

}  // namespace tilebench::dsp
