#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

// Comparisons give one bit per lane, which Select takes.
namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace tilebench::ascendc::detail {

constexpr Relation RelationOf(AscendC::CMPMODE mode) { return static_cast<Relation>(mode); }

// CompareLanes and SelectLanes, by the chip's rules.
void IssueComparison(const Site& site, Relation relation, Lanes lanes, const LaneBits& d,
                     const VectorOperand& a, const OperandOrScalar& b);
void IssueSelection(const Site& site, const LaneBits& choice, const Lanes& lanes,
                    const VectorOperand& d, const VectorOperand& a, const OperandOrScalar& b);
// The lanes of a comparison into a tensor, for which some chips ignore the mask.
Lanes ComparedLanes(const Site& site, int64_t repeats);
// What a Select that is given its bits does first, and where it then finds them.
LaneBits PrepareSelection(const Site& site, AscendC::SELMODE mode, const Address& bits,
                          int64_t element_bytes);

// Besides bits, SetCmpMask can give Select a scalar, or the address of its bits.
Pattern ScalarInComparisonRegister(int64_t bytes);
LaneBits BitsNamedByComparisonRegister();

// A second source: a tensor with these strides, or a scalar.
template <typename T, typename Source>
OperandOrScalar SecondSource(const Source& source, int64_t block_stride = 1,
                             int64_t repeat_stride = VectorOperand::kPacked) {
  if constexpr (std::is_same_v<Source, AscendC::LocalTensor<T>>) {
    return {OperandOf(source, block_stride, repeat_stride)};
  } else {
    return {.scalar = PatternOf(static_cast<T>(source))};
  }
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, typename U, bool = true, typename Second>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const Second& src1,
             CMPMODE mode, uint32_t count) {
  lowering::IssueComparison(tilebench::CallSite("Compare"), lowering::RelationOf(mode), {count},
                            {dst.address()}, lowering::OperandOf(src0),
                            lowering::SecondSource<T>(src1));
}

template <typename T, typename U, bool kSetsMask = true, typename Second>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const Second& src1,
             CMPMODE mode, lowering::Mask mask, uint8_t repeats,
             const BinaryRepeatParams& strides) {
  const tilebench::Site site = tilebench::CallSite("Compare");
  if (kSetsMask) mask.Set(site, sizeof(T));
  lowering::IssueComparison(
      site, lowering::RelationOf(mode), lowering::ComparedLanes(site, repeats), {dst.address()},
      lowering::OperandOf(src0, strides.src0BlkStride, strides.src0RepStride),
      lowering::SecondSource<T>(src1, strides.src1BlkStride, strides.src1RepStride));
}

// One repeat, into the comparison register.
template <typename T, bool kSetsMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             lowering::Mask mask, const BinaryRepeatParams& strides) {
  const tilebench::Site site = tilebench::CallSite("Compare");
  lowering::IssueComparison(
      site, lowering::RelationOf(mode), lowering::LanesOf<kSetsMask>(site, mask, 1, sizeof(T)), {},
      lowering::OperandOf(src0, strides.src0BlkStride, strides.src0RepStride),
      lowering::SecondSource<T>(src1, strides.src1BlkStride, strides.src1RepStride));
}

#define TILEBENCH_COMPARE_WITH_SCALAR(Name)                                                       \
  template <typename T, typename U>                                                               \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, std::type_identity_t<T> scalar, \
            CMPMODE mode, uint32_t count) {                                                       \
    Compare(dst, src, scalar, mode, count);                                                       \
  }                                                                                               \
  template <typename T, typename U, bool kSetsMask = true>                                        \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, std::type_identity_t<T> scalar, \
            CMPMODE mode, lowering::Mask mask, uint8_t repeats,                                   \
            const UnaryRepeatParams& strides) {                                                   \
    Compare<T, U, kSetsMask>(dst, src, scalar, mode, mask, repeats,                               \
                             {1, strides.srcBlkStride, 1, 8, strides.srcRepStride});              \
  }
TILEBENCH_COMPARE_WITH_SCALAR(Compares)
TILEBENCH_COMPARE_WITH_SCALAR(CompareScalar)
#undef TILEBENCH_COMPARE_WITH_SCALAR

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst) {
  MoveComparisonBits(lowering::CheckedSite<T>("GetCmpMask"), dst.address(),
                     tilebench::Access::kWrite);
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src) {
  MoveComparisonBits(lowering::CheckedSite<T>("SetCmpMask"), src.address(),
                     tilebench::Access::kRead);
}

template <typename T, typename U, bool = true, typename Second>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            const Second& src1, SELMODE mode, uint32_t count) {
  const tilebench::Site site = tilebench::CallSite("Select");
  lowering::IssueSelection(site, lowering::PrepareSelection(site, mode, bits.address(), sizeof(T)),
                           lowering::CountedLanes(count), lowering::OperandOf(dst),
                           lowering::OperandOf(src0), lowering::SecondSource<T>(src1));
}

template <typename T, typename U, bool kSetsMask = true, typename Second>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            const Second& src1, SELMODE mode, lowering::Mask mask, uint8_t repeats,
            const BinaryRepeatParams& strides) {
  const tilebench::Site site = tilebench::CallSite("Select");
  lowering::IssueSelection(
      site, lowering::PrepareSelection(site, mode, bits.address(), sizeof(T)),
      lowering::LanesOf<kSetsMask>(site, mask, repeats, sizeof(T)),
      lowering::OperandOf(dst, strides.dstBlkStride, strides.dstRepStride),
      lowering::OperandOf(src0, strides.src0BlkStride, strides.src0RepStride),
      lowering::SecondSource<T>(src1, strides.src1BlkStride, strides.src1RepStride));
}

// By the comparison register, under the mask that was set last.
template <typename T, SELMODE kMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            uint8_t repeats, const BinaryRepeatParams& strides) {
  static_assert(kMode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "this form of Select takes two tensors");
  tilebench::LaneBits bits;
  if (kMode == SELMODE::VSEL_TENSOR_TENSOR_MODE) bits = lowering::BitsNamedByComparisonRegister();
  const tilebench::Site site = tilebench::CallSite("Select");
  lowering::IssueSelection(
      site, bits, lowering::MaskedLanes(site, repeats),
      lowering::OperandOf(dst, strides.dstBlkStride, strides.dstRepStride),
      lowering::OperandOf(src0, strides.src0BlkStride, strides.src0RepStride),
      lowering::SecondSource<T>(src1, strides.src1BlkStride, strides.src1RepStride));
}

// Between src and the scalar in the comparison register, under the mask that was set last.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src,
            uint8_t repeats, const BinaryRepeatParams& strides) {
  const tilebench::Site site = tilebench::CallSite("Select");
  lowering::IssueSelection(site, {bits.address()}, lowering::MaskedLanes(site, repeats),
                           lowering::OperandOf(dst, strides.dstBlkStride, strides.dstRepStride),
                           lowering::OperandOf(src, strides.src0BlkStride, strides.src0RepStride),
                           {.scalar = lowering::ScalarInComparisonRegister(sizeof(T))});
}

}  // namespace AscendC
