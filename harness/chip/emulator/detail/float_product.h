#pragma once

#include <cstdint>

namespace tilebench {

// An Mmad's operands once they are widened to float32.
struct FloatProduct {
  const float* a;  // [m_blocks][k / block][16][block]
  const float* b;  // [n_blocks][k, rounded up to a block][16]
  float* c;        // [n_blocks][16 * m_blocks][16]
  int64_t m_blocks;
  int64_t n_blocks;
  int64_t k;
  int64_t block;  // 16, or 8 for operands that were float32
  bool accumulates;
};

void MultiplyFloats(const FloatProduct& product);

}  // namespace tilebench
