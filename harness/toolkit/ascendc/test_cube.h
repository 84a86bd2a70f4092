#pragma once

#include <algorithm>
#include <random>

#include "tilebench/toolkit/ascendc/test_chip.h"

// For tests: operands of the cube.

namespace tilebench {

// [rows, columns] from GM into L1, as columns of blocks.
template <typename T>
AscendC::LocalTensor<T> LoadNz(const TestChip& chip, int tensor, int rows, int columns) {
  const AscendC::LocalTensor<T> local(AscendC::TPosition::A1, tensor << 17, 0);
  AscendC::DataCopy(local, chip.Global<T>(tensor), {1, rows, columns, 0, columns, rows, 1, 0});
  return local;
}

template <typename T>
void FillWithSmallIntegers(const TestChip& chip, std::mt19937& random) {
  for (int tensor = 0; tensor < 2; ++tensor) {
    std::generate_n(chip.Host<T>(tensor), 20000,
                    [&] { return static_cast<T>(static_cast<int>(random() % 9) - 4); });
  }
}

}  // namespace tilebench
