#pragma once

#include <cstdint>
#include <type_traits>

#include "tilebench/toolkit/ascendc/basic/tensors.h"

// A kernel's own functions for moving a Matmul's A and B into L1, and its C out of L0C.

namespace AscendC::matmul_options {

// What the function for C is told about a tile.
struct DataCopyOutParams {
  uint8_t quantMode = 0;
  uint16_t cBurstNum = 0;  // columns of 16 sums
  uint16_t burstLen = 0;   // the blocks of one such column
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;  // the elements of a row of C; in NZ, the blocks of a column
  uint16_t oriNSize = 0;   // the tile's width; 0 in NZ
  bool enUnitFlag = false;
  uint64_t quantScalar = 0;
  int curM = 0;  // in tiles
  int curN = 0;
  uint64_t cbufWorkspaceAddr = 0;
};

}  // namespace AscendC::matmul_options

namespace tilebench::ascendc::detail {

// `row` and `column` count base blocks, of A as M x K and of B as K x N, however they are stored.
using CopyInFunction = void (*)(const AscendC::LocalTensor<int8_t>& to, const void* matrix, int row,
                                int column, int rows, int columns, uint64_t info, uint64_t data);
using CopyOutFunction = void (*)(const void* to, const AscendC::LocalTensor<int8_t>& sums,
                                 const void* params, uint64_t info, uint64_t data);

struct CopyFunctions {
  CopyOutFunction c = nullptr;
  CopyInFunction a = nullptr;
  CopyInFunction b = nullptr;
};

// Wraps the function, since g++ does not instantiate a template whose address is only passed on.
template <auto kFunction, typename... Parameters>
constexpr auto CallerOf(void (* /*of_type*/)(Parameters...)) -> void (*)(Parameters...) {
  if constexpr (std::is_null_pointer_v<decltype(kFunction)>) {
    return nullptr;
  } else {
    return [](Parameters... arguments) { kFunction(arguments...); };
  }
}

struct Callbacks {
  CopyFunctions copy;
  uint64_t info = 0;  // of SetUserDefInfo
  uint64_t data = 0;  // of SetSelfDefineData
};

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <auto kCopyOut = nullptr, auto kCopyA = nullptr, auto kCopyB = nullptr>
struct MatmulCallBackFunc {
  // False where a function takes a struct in place of the last word, as it may on the 950.
  static constexpr bool kTakesWords =
      std::is_convertible_v<decltype(kCopyOut), lowering::CopyOutFunction> &&
      std::is_convertible_v<decltype(kCopyA), lowering::CopyInFunction> &&
      std::is_convertible_v<decltype(kCopyB), lowering::CopyInFunction>;

  static constexpr lowering::CopyFunctions Functions() {
    if constexpr (kTakesWords) {
      constexpr lowering::CopyFunctions kTypes;
      return {lowering::CallerOf<kCopyOut>(kTypes.c), lowering::CallerOf<kCopyA>(kTypes.a),
              lowering::CallerOf<kCopyB>(kTypes.b)};
    } else {
      return {};
    }
  }
};

}  // namespace AscendC
