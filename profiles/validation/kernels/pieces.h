#pragma once

#include "common.h"

using namespace AscendC;

using InputQueue = TQue<TPosition::VECIN, 1>;
using OutputQueue = TQue<TPosition::VECOUT, 1>;

template <typename T>
__aicore__ inline DataCopyParams OneRun(uint32_t count) {
  return {1, static_cast<uint16_t>(count * sizeof(T)), 0, 0};
}

// `count` elements from `at` on, into and out of a queue.
template <typename T, typename Queue, typename Index>
__aicore__ inline void LoadPiece(Queue& queue, GM_ADDR from, Index at, uint32_t count) {
  const LocalTensor<T> piece = queue.template AllocTensor<T>();
  DataCopyPad(piece, Global<T>(from + at * sizeof(T)), OneRun<T>(count), {});
  queue.EnQue(piece);
}

template <typename T, typename Queue, typename Index>
__aicore__ inline void StorePiece(Queue& queue, GM_ADDR to, Index at, uint32_t count) {
  const LocalTensor<T> piece = queue.template DeQue<T>();
  DataCopyPad(Global<T>(to + at * sizeof(T)), piece, OneRun<T>(count));
  queue.FreeTensor(piece);
}

// Items [first, first + count) of `total`, of which the first blocks take one spare each.
struct Share {
  __aicore__ Share(uint64_t total, uint32_t blocks) {
    const uint64_t each = total / blocks;
    const uint64_t spare = total - each * blocks;
    const uint64_t block = GetBlockIdx();
    first = block * each + (block < spare ? block : spare);
    count = each + (block < spare ? 1 : 0);
  }
  uint64_t first;
  uint64_t count;
};
