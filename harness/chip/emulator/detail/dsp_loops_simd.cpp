#include "tilebench/chip/emulator/detail/dsp_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/chip/emulator/detail/dsp_loops_simd.cpp"
#include <hwy/foreach_target.h>

#include "tilebench/tensor/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {
namespace {

// A block of sums stays in registers over the whole depth: 24 of 32 registers, or 12 of 16.
constexpr int kBlockRows = 6;
constexpr int kBlockVectors = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;

// The lanes that an access covers: all, or those of a row's ragged end.
struct AllLanes {
  static HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kFloats, from); }
  static HWY_INLINE void Store(Floats values, float* to) {
    StoreLanes<DType::kFloat32>(values, to);
  }
};

struct FirstLanes {
  int64_t count;

  HWY_INLINE Floats Load(const float* from) const {
    return LoadSomeLanes<DType::kFloat32>(from, 0, count);
  }
  HWY_INLINE void Store(Floats values, float* to) const {
    StoreSomeLanes<DType::kFloat32>(values, to, 0, count);
  }
};

struct RowBlock {
  float* sums[kBlockRows];
  const float* a[kBlockRows];
};

template <int kVectors, typename Lanes>
HWY_INLINE void SumBlock(const RowBlock& rows, const float* b, int64_t b_pitch, int64_t depth,
                         dsp::Sums start, Lanes lanes) {
  Floats sums[kBlockRows][kVectors];
#pragma GCC unroll 24
  for (int i = 0; i < kBlockRows * kVectors; ++i) {
    const float* held = rows.sums[i / kVectors] + i % kVectors * kLanes;
    sums[i / kVectors][i % kVectors] =
        start == dsp::Sums::kStart ? hn::Zero(kFloats) : lanes.Load(held);
  }
  for (int64_t k = 0; k < depth; ++k, b += b_pitch) {
    Floats b_row[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) b_row[v] = lanes.Load(b + v * kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kBlockRows; ++r) {
      const Floats a = hn::Set(kFloats, rows.a[r][k]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[r][v] = FusedMulAdd(a, b_row[v], sums[r][v]);
    }
  }
#pragma GCC unroll 24
  for (int i = 0; i < kBlockRows * kVectors; ++i) {
    lanes.Store(sums[i / kVectors][i % kVectors], rows.sums[i / kVectors] + i % kVectors * kLanes);
  }
}

// kVectors vectors of every row, from `column` on. Blocks run on across planes. The last one makes
// up its number by repeating the last row, which then stores the same sums twice.
template <int kVectors, typename Lanes>
HWY_NOINLINE void SumColumns(const dsp::Products& products, int64_t column, int64_t depth,
                             dsp::Sums start, Lanes lanes) {
  const auto [sums, a, b, size] = products;
  int64_t plane = 0;
  int64_t left_in_plane = size.rows;
  float* sums_row = sums.data + column;
  const float* a_row = a.data;
  while (plane < size.planes) {
    RowBlock rows;
#pragma GCC unroll 6
    for (int r = 0; r < kBlockRows; ++r) {
      rows.sums[r] = sums_row;
      rows.a[r] = a_row;
      if (HWY_LIKELY(--left_in_plane > 0)) {
        sums_row += sums.row_pitch;
        a_row += a.row_pitch;
      } else if (++plane < size.planes) {
        left_in_plane = size.rows;
        sums_row = sums.At(plane, 0) + column;
        a_row = a.At(plane, 0);
      }
    }
    SumBlock<kVectors>(rows, b.data + column, b.row_pitch, depth, start, lanes);
  }
}

template <typename Lanes>
HWY_INLINE void SumVector(float* sums, const float* a, const float* b, Lanes lanes) {
  lanes.Store(FusedMulAdd(lanes.Load(a), lanes.Load(b), lanes.Load(sums)), sums);
}

}  // namespace

void DspMatrixProducts(const dsp::Products& products, int64_t depth, dsp::Sums start) {
  const int64_t columns = products.size.columns;
  int64_t column = 0;
  for (; column + kBlockVectors * kLanes <= columns; column += kBlockVectors * kLanes) {
    SumColumns<kBlockVectors>(products, column, depth, start, AllLanes());
  }
  if (column + 2 * kLanes <= columns) {
    SumColumns<2>(products, column, depth, start, AllLanes());
    column += 2 * kLanes;
  }
  if (column + kLanes <= columns) {
    SumColumns<1>(products, column, depth, start, AllLanes());
    column += kLanes;
  }
  if (column < columns) SumColumns<1>(products, column, depth, start, FirstLanes{columns - column});
}

void DspElementProducts(const dsp::Products& products) {
  const auto [all_sums, all_a, all_b, size] = products;
  for (int64_t plane = 0; plane < size.planes; ++plane) {
    for (int64_t row = 0; row < size.rows; ++row) {
      float* sums = all_sums.At(plane, row);
      const float* a = all_a.At(plane, row);
      const float* b = all_b.At(plane, row);
      int64_t i = 0;
      for (; i + kLanes <= size.columns; i += kLanes) SumVector(sums + i, a + i, b + i, AllLanes());
      if (i < size.columns) SumVector(sums + i, a + i, b + i, FirstLanes{size.columns - i});
    }
  }
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench {

HWY_EXPORT(DspMatrixProducts);
HWY_EXPORT(DspElementProducts);

void dsp::SumElementProducts(const Products& products) {
  HWY_DYNAMIC_DISPATCH(DspElementProducts)(products);
}

void dsp::SumMatrixProducts(const Products& products, int64_t depth, Sums start) {
  HWY_DYNAMIC_DISPATCH(DspMatrixProducts)(products, depth, start);
}

}  // namespace tilebench
#endif
