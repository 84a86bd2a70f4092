#pragma once

#include "kernel_operator.h"

using AscendC::GlobalTensor;
using AscendC::HardEvent;
using AscendC::LocalTensor;
using AscendC::SetFlag;
using AscendC::TPosition;
using AscendC::WaitFlag;

template <typename T>
__aicore__ GlobalTensor<T> Global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

__aicore__ inline uint32_t Least(uint32_t a, uint32_t b) { return a < b ? a : b; }
__aicore__ inline uint32_t Pieces(uint32_t total, uint32_t piece) {
  return (total + piece - 1) / piece;
}

// Where part `index` begins when `total` is cut into `parts`, the first ones taking the remainder.
__aicore__ inline uint32_t PartStart(uint32_t total, uint32_t parts, uint32_t index) {
  return total / parts * index + Least(index, total % parts);
}

// Later work on the event's second pipe waits for earlier work on its first.
template <HardEvent kEvent>
__aicore__ void Order() {
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

// The flags by which a consumer hands buffers back. All are raised at first, and lowered at last.
template <HardEvent kEvent>
class FreeFlags {
 public:
  __aicore__ explicit FreeFlags(int32_t count, int32_t first_id = 0)
      : count_(count), first_id_(first_id) {
    for (int32_t buffer = 0; buffer < count_; ++buffer) Release(buffer);
  }
  __aicore__ void Close() {
    for (int32_t buffer = 0; buffer < count_; ++buffer) Acquire(buffer);
  }

  __aicore__ void Acquire(int32_t buffer) { WaitFlag<kEvent>(first_id_ + buffer); }
  __aicore__ void Release(int32_t buffer) { SetFlag<kEvent>(first_id_ + buffer); }

 private:
  int32_t count_;
  int32_t first_id_;
};

constexpr uint32_t kFractalSide = 16;

// A piece of a row-major matrix into L1, as packed columns of fractals.
template <typename T>
__aicore__ inline void CopyToFractals(const LocalTensor<T>& to, const GlobalTensor<T>& from,
                                      uint32_t rows, uint32_t columns, uint32_t pitch) {
  AscendC::Nd2NzParams piece;
  piece.ndNum = 1;
  piece.nValue = rows;
  piece.dValue = columns;
  piece.srcDValue = pitch;
  piece.dstNzC0Stride = Pieces(rows, kFractalSide) * kFractalSide;
  piece.dstNzNStride = 1;
  AscendC::DataCopy(to, from, piece);
}
