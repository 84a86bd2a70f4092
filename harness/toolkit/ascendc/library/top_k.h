#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

namespace AscendC {

struct TopKInfo {
  int32_t outter = 1;
  int32_t inner = 0;  // all of these are sorted, so the kernel must fill those past n
  int32_t n = 0;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct TopKSearch {
  VectorOperand values;
  VectorOperand indices;
  VectorOperand a;
  std::optional<VectorOperand> given_indices = {};
  std::optional<VectorOperand> finished = {};
  int64_t k;
  AscendC::TopKInfo shape;
  AscendC::TopKMode mode;
  bool takes_largest;
  ScratchArgument scratch;
};
void IssueTopK(const Site& site, const TopKSearch& search);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// The k largest or smallest of each row, in order; the first of equals comes first. A finished
// row's indices are all n. The tiling is not read.
template <typename T, bool kHasIndices = false, bool kHasFinished = false, bool = false,
          TopKMode kMode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices,
          const LocalTensor<T>& src, const LocalTensor<int32_t>& src_indices,
          const LocalTensor<bool>& finished, const lowering::ScratchArgument& scratch, int32_t k,
          const TopkTiling& /*tiling*/, const TopKInfo& shape, bool takes_largest = true) {
  using lowering::OperandOf;
  lowering::TopKSearch search{.values = OperandOf(values),
                              .indices = OperandOf(indices),
                              .a = OperandOf(src),
                              .k = k,
                              .shape = shape,
                              .mode = kMode,
                              .takes_largest = takes_largest,
                              .scratch = scratch};
  if (kHasIndices) search.given_indices = OperandOf(src_indices);
  if (kHasFinished) search.finished = OperandOf(finished);
  IssueTopK(tilebench::CallSite("TopK"), search);
}
template <typename T, bool kHasIndices = false, bool kHasFinished = false, bool = false,
          TopKMode kMode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices,
          const LocalTensor<T>& src, const LocalTensor<int32_t>& src_indices,
          const LocalTensor<bool>& finished, int32_t k, const TopkTiling& tiling,
          const TopKInfo& shape, bool takes_largest = true) {
  TopK<T, kHasIndices, kHasFinished, false, kMode>(values, indices, src, src_indices, finished, {},
                                                   k, tiling, shape, takes_largest);
}

}  // namespace AscendC
