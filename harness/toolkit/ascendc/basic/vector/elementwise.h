#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

namespace tilebench::ascendc::detail {

// Checks that the chip has the call for these types, and issues it.
void IssueElementwise(const Site& site, const CallName& call, const Elementwise& operation,
                      const Lanes& lanes, const VectorOperand& d, const VectorOperand& a,
                      const std::optional<VectorOperand>& b = {});
// A 4-bit operand has the type uint8.
void IssueCast(const Site& site, AscendC::RoundMode mode, const Lanes& lanes,
               const VectorOperand& d, ElementType to, const VectorOperand& a, ElementType from);

void SetDequantizationScale(float scale);

template <typename T, typename U>
void IssueCast(const Site& site, AscendC::RoundMode mode, const Lanes& lanes,
               const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
               const std::optional<AscendC::UnaryRepeatParams>& strides = {}) {
  constexpr bool kPacks = std::is_same_v<T, AscendC::int4b_t>;
  constexpr bool kUnpacks = std::is_same_v<U, AscendC::int4b_t>;
  static_assert(!(kPacks || kUnpacks) || AscendC::SupportType<half, T, U>(),
                "int4b_t is cast to and from half only");
  VectorOperand d{dst.address(), DTypeOf<std::conditional_t<kPacks, uint8_t, T>>()};
  VectorOperand a{src.address(), DTypeOf<std::conditional_t<kUnpacks, uint8_t, U>>()};
  if (strides) {
    d = {d.address, d.dtype, strides->dstBlkStride, strides->dstRepStride};
    a = {a.address, a.dtype, strides->srcBlkStride, strides->srcRepStride};
  }
  IssueCast(site, mode, lanes, d, kPacks ? ElementType::Int4() : d.dtype, a,
            kUnpacks ? ElementType::Int4() : a.dtype);
}

// An operation whose second source is a scalar, as an element of type T would hold it.
template <typename T, typename Scalar>
Elementwise WithScalar(VectorOp op, const Scalar& value) {
  const auto element = static_cast<T>(value);
  Elementwise operation{.op = op, .scalar = static_cast<double>(element)};
  if constexpr (std::is_integral_v<T>) operation.exact_scalar = static_cast<int64_t>(element);
  return operation;
}

}  // namespace tilebench::ascendc::detail

// Each macro defines a call's count form and its masked form. TYPES declares the destination's
// element type T and the sources' U, in the order of the vendor's template parameters.
#define TILEBENCH_ONE_TYPE typename T, bool kSetsMask = true, std::same_as<T> U = T
#define TILEBENCH_TWO_TYPES typename T, typename U, bool kSetsMask = true

#define TILEBENCH_UNARY(Name, kOp)                                                                 \
  template <TILEBENCH_ONE_TYPE>                                                                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {          \
    lowering::IssueElementwise(tilebench::CallSite(#Name), #Name, {tilebench::VectorOp::kOp},      \
                               lowering::CountedLanes(count), lowering::OperandOf(dst),            \
                               lowering::OperandOf(src));                                          \
  }                                                                                                \
  template <TILEBENCH_ONE_TYPE>                                                                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                  \
            lowering::MaskArgument auto mask, uint8_t repeats, const UnaryRepeatParams& strides) { \
    const tilebench::Site site = tilebench::CallSite(#Name);                                       \
    lowering::IssueElementwise(                                                                    \
        site, #Name, {tilebench::VectorOp::kOp},                                                   \
        lowering::LanesOf<kSetsMask>(site, mask, repeats, sizeof(T)),                              \
        lowering::OperandOf(dst, strides.dstBlkStride, strides.dstRepStride),                      \
        lowering::OperandOf(src, strides.srcBlkStride, strides.srcRepStride));                     \
  }

#define TILEBENCH_BINARY(Name, kOp, TYPES)                                                     \
  template <TYPES>                                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
            const int32_t& count) {                                                            \
    lowering::IssueElementwise(tilebench::CallSite(#Name), #Name, {tilebench::VectorOp::kOp},  \
                               lowering::CountedLanes(count), lowering::OperandOf(dst),        \
                               lowering::OperandOf(src0), lowering::OperandOf(src1));          \
  }                                                                                            \
  template <TYPES>                                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
            lowering::MaskArgument auto mask, uint8_t repeats,                                 \
            const BinaryRepeatParams& strides) {                                               \
    const tilebench::Site site = tilebench::CallSite(#Name);                                   \
    lowering::IssueElementwise(                                                                \
        site, #Name, {tilebench::VectorOp::kOp},                                               \
        lowering::LanesOf<kSetsMask>(site, mask, repeats, lowering::kWiderSize<T, U>),         \
        lowering::OperandOf(dst, strides.dstBlkStride, strides.dstRepStride),                  \
        lowering::OperandOf(src0, strides.src0BlkStride, strides.src0RepStride),               \
        lowering::OperandOf(src1, strides.src1BlkStride, strides.src1RepStride));              \
  }

#define TILEBENCH_WITH_SCALAR(Name, kOp, TYPES)                                                    \
  template <TYPES, typename Scalar>                                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Scalar& scalar,            \
            const int32_t& count) {                                                                \
    const tilebench::Site site = tilebench::CallSite(#Name);                                       \
    lowering::IssueElementwise(site, #Name,                                                        \
                               lowering::WithScalar<U>(tilebench::VectorOp::kOp, scalar),          \
                               lowering::CountedLanes(site, count, kSetsMask),                     \
                               lowering::OperandOf(dst), lowering::OperandOf(src));                \
  }                                                                                                \
  template <TYPES, typename Scalar>                                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Scalar& scalar,            \
            lowering::MaskArgument auto mask, uint8_t repeats, const UnaryRepeatParams& strides) { \
    const tilebench::Site site = tilebench::CallSite(#Name);                                       \
    lowering::IssueElementwise(                                                                    \
        site, #Name, lowering::WithScalar<U>(tilebench::VectorOp::kOp, scalar),                    \
        lowering::LanesOf<kSetsMask>(site, mask, repeats, lowering::kWiderSize<T, U>),             \
        lowering::OperandOf(dst, strides.dstBlkStride, strides.dstRepStride),                      \
        lowering::OperandOf(src, strides.srcBlkStride, strides.srcRepStride));                     \
  }

namespace AscendC {

TILEBENCH_UNARY(Abs, kAbs)
TILEBENCH_UNARY(Exp, kExp)
TILEBENCH_UNARY(Ln, kLn)
TILEBENCH_UNARY(Neg, kNeg)
TILEBENCH_UNARY(Not, kNot)
TILEBENCH_UNARY(Reciprocal, kReciprocal)
TILEBENCH_UNARY(Relu, kRelu)
TILEBENCH_UNARY(Rsqrt, kRsqrt)
TILEBENCH_UNARY(Sqrt, kSqrt)

TILEBENCH_BINARY(Add, kAdd, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(AddRelu, kAddRelu, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(AddReluCast, kAddRelu, TILEBENCH_TWO_TYPES)
TILEBENCH_BINARY(And, kAnd, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(Div, kDiv, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(FusedMulAdd, kMulDstAdd, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(FusedMulAddRelu, kMulDstAddRelu, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(Max, kMax, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(Min, kMin, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(Mul, kMul, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(MulAddDst, kMulAddDst, TILEBENCH_TWO_TYPES)
TILEBENCH_BINARY(MulAddRelu, kMulDstAddRelu, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(MulCast, kMul, TILEBENCH_TWO_TYPES)
TILEBENCH_BINARY(Or, kOr, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(Sub, kSub, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(SubRelu, kSubRelu, TILEBENCH_ONE_TYPE)
TILEBENCH_BINARY(SubReluCast, kSubRelu, TILEBENCH_TWO_TYPES)

TILEBENCH_WITH_SCALAR(Adds, kAdd, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(Ands, kAnd, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(Axpy, kMulAddDst, TILEBENCH_TWO_TYPES)
TILEBENCH_WITH_SCALAR(Divs, kDiv, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(LeakyRelu, kLeakyRelu, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(Maxs, kMax, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(Mins, kMin, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(Muls, kMul, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(Ors, kOr, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(ShiftLeft, kShiftLeft, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(ShiftRight, kShiftRight, TILEBENCH_ONE_TYPE)
TILEBENCH_WITH_SCALAR(Subs, kSub, TILEBENCH_ONE_TYPE)

template <typename T, bool kSetsMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t bits,
                lowering::MaskArgument auto mask, uint8_t repeats, const UnaryRepeatParams& strides,
                bool rounds) {
  const tilebench::Site site = tilebench::CallSite("ShiftRight");
  using enum tilebench::VectorOp;
  using tilebench::CallName;
  lowering::IssueElementwise(site, rounds ? CallName("ShiftRight.rounded") : CallName("ShiftRight"),
                             {.op = rounds ? kShiftRightRounded : kShiftRight, .scalar = bits},
                             lowering::LanesOf<kSetsMask>(site, mask, repeats, sizeof(T)),
                             lowering::OperandOf(dst, strides.dstBlkStride, strides.dstRepStride),
                             lowering::OperandOf(src, strides.srcBlkStride, strides.srcRepStride));
}

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count) {
  lowering::IssueCast(tilebench::CallSite("Cast"), mode, lowering::CountedLanes(count), dst, src);
}

template <typename T, typename U, bool kSetsMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode,
          lowering::MaskArgument auto mask, uint8_t repeats, const UnaryRepeatParams& strides) {
  const tilebench::Site site = tilebench::CallSite("Cast");
  lowering::IssueCast(site, mode,
                      lowering::LanesOf<kSetsMask>(site, mask, repeats, lowering::kWiderSize<T, U>),
                      dst, src, strides);
}

// The factor by which Cast multiplies from int32_t to half.
inline void SetDeqScale(half scale) { lowering::SetDequantizationScale(static_cast<float>(scale)); }

}  // namespace AscendC

#undef TILEBENCH_ONE_TYPE
#undef TILEBENCH_TWO_TYPES
#undef TILEBENCH_UNARY
#undef TILEBENCH_BINARY
#undef TILEBENCH_WITH_SCALAR
