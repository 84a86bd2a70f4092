#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/compare.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

// High-level calls that filter a matrix by a mask, whose rows may be longer than the matrix's.
// Such a mask is packed in place, and so lost.
namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;  // in the mask's elements
};

struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;  // bytes
};

// The mask has a byte or a bit for each element. Unless it is aligned, its rows are padded.
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct Masking {
  VectorOperand d;
  VectorOperand a;
  VectorOperand mask;
  ScratchArgument scratch;
};

template <typename T, typename U>
Masking MaskingOf(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                  const AscendC::LocalTensor<U>& mask, const ScratchArgument& scratch) {
  return {OperandOf(dst), OperandOf(src), OperandOf(mask), scratch};
}

// d is `scalar` where the mask is set, or with `replaces_zeros` where it is not; elsewhere it is a.
void IssueMaskedFill(const Site& site, const AscendC::SelectWithBytesMaskShapeInfo& shape,
                     const Masking& masking, double scalar, bool replaces_zeros, bool reuses_mask);
// A mode of 0 is chosen by the shape.
void IssueDropOut(const Site& site, const AscendC::DropOutShapeInfo& shape, uint32_t mode,
                  const Masking& masking, float keep_probability);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// src0 where the mask is 0, and otherwise src1. One of the two is a scalar.
#define TILEBENCH_SELECT_BY_BYTES(Name)                                                          \
  template <typename T, typename U, bool kReusesMask = true>                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, std::type_identity_t<T> src1, \
            const LocalTensor<U>& mask, const lowering::Scratch& scratch,                        \
            const SelectWithBytesMaskShapeInfo& shape) {                                         \
    IssueMaskedFill(tilebench::CallSite(#Name), shape,                                           \
                    lowering::MaskingOf(dst, src0, mask, scratch), src1, false, kReusesMask);    \
  }                                                                                              \
  template <typename T, typename U, bool kReusesMask = true>                                     \
  void Name(const LocalTensor<T>& dst, std::type_identity_t<T> src0, const LocalTensor<T>& src1, \
            const LocalTensor<U>& mask, const lowering::Scratch& scratch,                        \
            const SelectWithBytesMaskShapeInfo& shape) {                                         \
    IssueMaskedFill(tilebench::CallSite(#Name), shape,                                           \
                    lowering::MaskingOf(dst, src1, mask, scratch), src0, true, kReusesMask);     \
  }
TILEBENCH_SELECT_BY_BYTES(Select)
TILEBENCH_SELECT_BY_BYTES(SelectWithBytesMask)
#undef TILEBENCH_SELECT_BY_BYTES

// src / keep_probability where the mask is set, and otherwise 0.
template <typename T, bool = false, uint32_t kMode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
             const lowering::ScratchArgument& scratch, float keep_probability,
             const DropOutShapeInfo& shape) {
  IssueDropOut(tilebench::CallSite("DropOut"), shape, kMode,
               lowering::MaskingOf(dst, src, mask, scratch), keep_probability);
}
template <typename T, bool = false, uint32_t kMode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
             float keep_probability, const DropOutShapeInfo& shape) {
  DropOut<T, false, kMode>(dst, src, mask, {}, keep_probability, shape);
}

}  // namespace AscendC
