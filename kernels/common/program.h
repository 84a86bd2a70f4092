#pragma once

#include <cstdint>

#include "kernel_operator.h"
#include "tilebench/base/arithmetic.h"

// What the device code of several Ascend kernels shares.
namespace tilebench {

// The gaps and pitches of DataCopy are 16-bit fields. A longer one takes a copy per piece.
constexpr int64_t kMaxCopyPitch = UINT16_MAX;

// A kernel's argument, as a tensor.
template <typename T>
__aicore__ AscendC::GlobalTensor<T> GlobalAt(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// This block's run, when `items` are shared evenly among the blocks.
__aicore__ inline Share ShareOfThisBlock(int64_t items) {
  return EvenShare(items, AscendC::GetBlockNum(), AscendC::GetBlockIdx());
}

// The cube orders two Mmads into one tile of L0C by itself only if the tile has at least 10
// fractals (the vendor's reference for Mmad). A smaller one needs a PipeBarrier between them.
constexpr bool NeedsBarrier(const AscendC::MmadParams& mmad) {
  constexpr int64_t kLeastOrderedFractals = 10;
  return mmad.m / kFractalRows * (mmad.n / kFractalRows) < kLeastOrderedFractals;
}

}  // namespace tilebench
