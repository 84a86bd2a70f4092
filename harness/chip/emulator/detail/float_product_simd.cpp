#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/detail/float_product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/chip/emulator/detail/float_product_simd.cpp"
#include <hwy/foreach_target.h>

#include "tilebench/tensor/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {

// A tile of C stays in registers for the whole of k: 16 of AVX-512's or NEON's 32, 8 of AVX2's 16.
constexpr int kTileRows = kLanes == 16 ? 8 : kLanes == 1 ? 1 : 4;
constexpr int kTileBlocks = kLanes == 16 ? 2 : 1;
constexpr int kVectorsPerBlock = 16 / kLanes;

template <int kBlock, int kBlocks>
HWY_INLINE void MultiplyTile(const FloatProduct& product, int64_t row, int64_t n_block) {
  constexpr int kVectors = kBlocks * kVectorsPerBlock;
  const int64_t padded_k = RoundUp(product.k, kBlock);
  const int64_t c_pitch = product.m_blocks * 16 * 16;
  const float* a = product.a + row / 16 * 16 * padded_k + row % 16 * kBlock;
  const float* b = product.b + n_block * padded_k * 16;
  float* c = product.c + n_block * c_pitch + row * 16;
  const auto column = [](int vector, int64_t pitch) {
    return vector / kVectorsPerBlock * pitch + vector % kVectorsPerBlock * kLanes;
  };

  Floats sums[kTileRows * kVectors];
#pragma GCC unroll 16
  for (int i = 0; i < kTileRows * kVectors; ++i) {
    const float* sum = c + i / kVectors * 16 + column(i % kVectors, c_pitch);
    sums[i] = product.accumulates ? hn::LoadU(kFloats, sum) : hn::Zero(kFloats);
  }
  for (int64_t left = product.k; left > 0; left -= kBlock, a += 16 * kBlock) {
    const int64_t steps = std::min<int64_t>(left, kBlock);
    for (int64_t step = 0; step < steps; ++step, b += 16) {
      Floats weights[kVectors];
#pragma GCC unroll 16
      for (int v = 0; v < kVectors; ++v) {
        weights[v] = hn::LoadU(kFloats, b + column(v, padded_k * 16));
      }
#pragma GCC unroll 16
      for (int i = 0; i < kTileRows * kVectors; ++i) {
        const Floats factor = hn::Set(kFloats, a[i / kVectors * kBlock + step]);
        sums[i] = FusedMulAdd(factor, weights[i % kVectors], sums[i]);
      }
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kTileRows * kVectors; ++i) {
    StoreLanes<DType::kFloat32>(sums[i], c + i / kVectors * 16 + column(i % kVectors, c_pitch));
  }
}

// A strip of B stays in the host's L1 cache while all of A passes by.
template <int kBlock, int kBlocks>
HWY_NOINLINE void MultiplyStrip(const FloatProduct& shared, int64_t n_block) {
  const FloatProduct product = shared;  // a copy, which the stores cannot alias
  for (int64_t row = 0; row < product.m_blocks * 16; row += kTileRows) {
    MultiplyTile<kBlock, kBlocks>(product, row, n_block);
  }
}

template <int kBlock>
void MultiplyStrips(const FloatProduct& product) {
  int64_t n_block = 0;
  for (; n_block + kTileBlocks <= product.n_blocks; n_block += kTileBlocks) {
    MultiplyStrip<kBlock, kTileBlocks>(product, n_block);
  }
  if (n_block < product.n_blocks) MultiplyStrip<kBlock, 1>(product, n_block);
}

void MultiplyInLanes(const FloatProduct& product) {
  if (product.block == 16) return MultiplyStrips<16>(product);
  MultiplyStrips<8>(product);
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench {

HWY_EXPORT(MultiplyInLanes);
void MultiplyFloats(const FloatProduct& product) { HWY_DYNAMIC_DISPATCH(MultiplyInLanes)(product); }

}  // namespace tilebench
#endif
