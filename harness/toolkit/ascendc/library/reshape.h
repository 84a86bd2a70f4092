#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/rearrange.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

// High-level calls that give a matrix another shape.
namespace tilebench::ascendc::detail {

struct MatrixShape {
  int64_t rows;
  int64_t columns;
};

void IssueBroadcast(const Site& site, int axis, const MatrixShape& to, const MatrixShape& from,
                    const VectorOperand& d, const Address& a, const ScratchArgument& scratch);
void IssueMatrixTranspose(const Site& site, const MatrixShape& from, const VectorOperand& d,
                          const Address& a);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

#define TILEBENCH_BROADCAST(Name)                                                         \
  template <typename T, int32_t kRank, int32_t kAxis, bool = false>                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* to,     \
            const uint32_t* from, const lowering::ScratchArgument& scratch = {}) {        \
    static_assert(kRank == 1 || kRank == 2, "a broadcast has one or two dimensions");     \
    static_assert(kAxis == 0 || kAxis == 1, "a broadcast's axis is 0 or 1");              \
    IssueBroadcast(tilebench::CallSite(#Name), kRank == 2 ? kAxis : 1,                    \
                   {kRank == 2 ? to[0] : 1, to[kRank - 1]},                               \
                   {kRank == 2 ? from[0] : 1, from[kRank - 1]}, lowering::OperandOf(dst), \
                   src.address(), scratch);                                               \
  }
TILEBENCH_BROADCAST(Broadcast)
TILEBENCH_BROADCAST(BroadCast)
#undef TILEBENCH_BROADCAST

// Of a matrix whose height and width are the tiling's param1 and param2.
#define TILEBENCH_TRANSPOSE(Name)                                                              \
  template <typename T>                                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, TransposeType type,          \
            const ConfusionTransposeTiling& tiling) {                                          \
    if (type != TransposeType::TRANSPOSE_ND2ND_ONLY) {                                         \
      lowering::Unsupported(#Name " with a tiling, except for TRANSPOSE_ND2ND_ONLY");          \
    }                                                                                          \
    lowering::IssueMatrixTranspose(tilebench::CallSite(#Name), {tiling.param1, tiling.param2}, \
                                   lowering::OperandOf(dst), src.address());                   \
  }                                                                                            \
  template <typename T>                                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch&,    \
            TransposeType type, const ConfusionTransposeTiling& tiling) {                      \
    Name(dst, src, type, tiling);                                                              \
  }
TILEBENCH_TRANSPOSE(Transpose)
TILEBENCH_TRANSPOSE(ConfusionTranspose)
#undef TILEBENCH_TRANSPOSE

}  // namespace AscendC
