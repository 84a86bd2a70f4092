// A kernel of the corpus holds all its variants, sound and faulty, and a case picks one at run
// time. So the corpus needs few compiles. Every line that spells a fault's name is a right line to
// blame.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

// As in fault_corpus.py.
constexpr uint32_t Hash(const char* name) {
  uint32_t hash = 0;
  for (; *name != '\0'; ++name) hash = (hash * 31 + *name) % 1000003;
  return hash;
}

#define IS(name) (variant == std::integral_constant<uint32_t, Hash(name)>::value)

template <typename T>
__aicore__ inline GlobalTensor<T> Gm(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

template <typename T, TPosition kWhere = TPosition::VECCALC>
__aicore__ inline LocalTensor<T> Buffer(TPipe& pipe, uint32_t count) {
  TBuf<kWhere> buffer;
  pipe.InitBuffer(buffer, count * sizeof(T));
  return buffer.template Get<T>();
}

__aicore__ inline void Sync() { PipeBarrier<PIPE_ALL>(); }
__aicore__ inline int Least(int a, int b) { return a < b ? a : b; }
