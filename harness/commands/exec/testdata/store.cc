#include "kernel_operator.h"
#include "shared.hpp"

__aicore__ void Store(GM_ADDR to, int index, int value) {
  for (int i = 0; i < N; ++i) reinterpret_cast<__gm__ int*>(to)[N * index + i] = value;
}
