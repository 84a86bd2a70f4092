#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/routine.h"
#include "tilebench/toolkit/ascendc/basic/vector/compare.h"
#include "tilebench/toolkit/ascendc/basic/vector/elementwise.h"
#include "tilebench/toolkit/ascendc/basic/vector/rearrange.h"

// The vendor's high-level elementwise calls. Each may be given scratch memory, which is left alone,
// and without a count takes the whole tensor.
namespace tilebench::ascendc::detail {

template <typename T, typename First, typename Second = int>
void IssueRoutine(const Site& site, Routine routine, int64_t count,
                  const AscendC::LocalTensor<T>& dst, const First& a, const Second& b = 0) {
  ApplyRoutine(site, routine, count, OperandOf(dst), SecondSource<T>(a), SecondSource<T>(b));
}

// The count, unless it was left out.
constexpr int64_t kWholeTensor = -1;
template <typename Tensor>
int64_t CountOr(int64_t count, const Tensor& tensor) {
  return count == kWholeTensor ? tensor.GetSize() : count;
}

}  // namespace tilebench::ascendc::detail

// Defines Name(dst, SOURCES, [scratch], [count]), which does `action`.
#define TILEBENCH_LIBRARY_CALL(Name, TYPES, SOURCES, action)                            \
  template <typename T, bool = false, bool = false TYPES>                               \
  void Name(const LocalTensor<T>& dst, SOURCES, int64_t count = lowering::kWholeTensor, \
            TILEBENCH_SITE(#Name)) {                                                    \
    action;                                                                             \
  }                                                                                     \
  template <typename T, bool = false, bool = false TYPES>                               \
  void Name(const LocalTensor<T>& dst, SOURCES, const lowering::Scratch&,               \
            int64_t count = lowering::kWholeTensor, TILEBENCH_SITE(#Name)) {            \
    action;                                                                             \
  }
#define TILEBENCH_OF_ONE(Name, kRoutine, b)                                         \
  TILEBENCH_LIBRARY_CALL(Name, , const LocalTensor<T>& src,                         \
                         lowering::IssueRoutine(site, tilebench::Routine::kRoutine, \
                                                lowering::CountOr(count, src), dst, src, b))
// Either source may be a scalar.
#define TILEBENCH_SOURCE_TYPES , typename First, typename Second
#define TILEBENCH_TWO_SOURCES const First &src0, const Second &src1
#define TILEBENCH_OF_TWO(Name, kRoutine)                                            \
  TILEBENCH_LIBRARY_CALL(Name, TILEBENCH_SOURCE_TYPES, TILEBENCH_TWO_SOURCES,       \
                         lowering::IssueRoutine(site, tilebench::Routine::kRoutine, \
                                                lowering::CountOr(count, dst), dst, src0, src1))

namespace AscendC {

TILEBENCH_OF_ONE(Acos, kAcos, 0)
TILEBENCH_OF_ONE(Acosh, kAcosh, 0)
TILEBENCH_OF_ONE(Asin, kAsin, 0)
TILEBENCH_OF_ONE(Asinh, kAsinh, 0)
TILEBENCH_OF_ONE(Atan, kAtan, 0)
TILEBENCH_OF_ONE(Atanh, kAtanh, 0)
TILEBENCH_OF_ONE(Ceil, kCeil, 0)
TILEBENCH_OF_ONE(Cos, kCos, 0)
TILEBENCH_OF_ONE(Cosh, kCosh, 0)
TILEBENCH_OF_ONE(Erf, kErf, 0)
TILEBENCH_OF_ONE(Erfc, kErfc, 0)
TILEBENCH_OF_ONE(Floor, kFloor, 0)
TILEBENCH_OF_ONE(Frac, kFrac, 0)
TILEBENCH_OF_ONE(Gelu, kGelu, 0)
TILEBENCH_OF_ONE(Log10, kLog10, 0)
TILEBENCH_OF_ONE(Log2, kLog2, 0)
TILEBENCH_OF_ONE(Rint, kRound, 0)
TILEBENCH_OF_ONE(Round, kRound, 0)
TILEBENCH_OF_ONE(Sigmoid, kSigmoid, 0)
TILEBENCH_OF_ONE(Sign, kSign, 0)
TILEBENCH_OF_ONE(Sin, kSin, 0)
TILEBENCH_OF_ONE(Sinh, kSinh, 0)
TILEBENCH_OF_ONE(Tan, kTan, 0)
TILEBENCH_OF_ONE(Tanh, kTanh, 0)
TILEBENCH_OF_ONE(Trunc, kTrunc, 0)
TILEBENCH_OF_ONE(Silu, kSwish, 1)
TILEBENCH_OF_ONE(FasterGelu, kSwish, 1.702)
TILEBENCH_OF_ONE(FasterGeluV2, kFasterGeluV2, 0)
TILEBENCH_OF_TWO(Fmod, kFmod)
TILEBENCH_OF_TWO(Power, kPower)
TILEBENCH_OF_TWO(Hypot, kHypot)
TILEBENCH_OF_TWO(Xor, kXor)
TILEBENCH_LIBRARY_CALL(Log, , const LocalTensor<T>& src,
                       Ln(dst, src, lowering::CountOr(count, src), site))

template <typename T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
           std::type_identity_t<T> beta, TILEBENCH_SITE("Swish")) {
  lowering::IssueRoutine(site, tilebench::Routine::kSwish, count, dst, src, beta);
}

// The basic calls, in the forms that take a series' length or scratch memory.
template <typename T, uint8_t kTaylorTerms, bool = false>
requires(kTaylorTerms > 1) void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                    uint32_t count, TILEBENCH_SITE("Exp")) {
  Exp(dst, src, count, site);
}
template <typename T, uint8_t kTaylorTerms, bool = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch&,
         uint32_t count, TILEBENCH_SITE("Exp")) {
  Exp(dst, src, count, site);
}
template <typename T, typename U, bool = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, std::type_identity_t<U> scalar,
          const lowering::Scratch&, uint32_t count, TILEBENCH_SITE("Axpy")) {
  Axpy(dst, src, scalar, count, site);
}

// src0 times an activation of src1. As on a chip, dst may be neither source.
#define TILEBENCH_GATE const LocalTensor<T>&src0, const LocalTensor<T>&src1
#define TILEBENCH_SCALED_GATE TILEBENCH_GATE, float beta
#define TILEBENCH_GATED(activation)       \
  count = lowering::CountOr(count, src0); \
  activation;                             \
  Mul(dst, dst, src0, count, site)
TILEBENCH_LIBRARY_CALL(GeGLU, , TILEBENCH_GATE, TILEBENCH_GATED(Gelu(dst, src1, count, site)))
TILEBENCH_LIBRARY_CALL(ReGlu, , TILEBENCH_GATE, TILEBENCH_GATED(Relu(dst, src1, count, site)))
TILEBENCH_LIBRARY_CALL(SwiGLU, , TILEBENCH_SCALED_GATE,
                       TILEBENCH_GATED(Swish(dst, src1, count, beta, site)))

#define TILEBENCH_CLAMP(Name, Bound)                                                             \
  template <typename T, bool = false>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::type_identity_t<T> limit, \
            uint32_t count, TILEBENCH_SITE(#Name)) {                                             \
    Bound(dst, src, limit, count, site);                                                         \
  }                                                                                              \
  template <typename T, bool = false>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch&,      \
            std::type_identity_t<T> limit, uint32_t count, TILEBENCH_SITE(#Name)) {              \
    Bound(dst, src, limit, count, site);                                                         \
  }
TILEBENCH_CLAMP(ClampMax, Mins)
TILEBENCH_CLAMP(ClampMin, Maxs)

template <typename T>
void Arange(const LocalTensor<T>& dst, std::type_identity_t<T> first, std::type_identity_t<T> step,
            int32_t count, TILEBENCH_SITE("Arange")) {
  CreateVecIndex(dst, 0, count, site);
  Muls(dst, dst, step, count, site);
  Adds(dst, dst, first, count, site);
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, std::type_identity_t<T> first,
                      std::type_identity_t<T> step, int32_t count,
                      TILEBENCH_SITE("ArithProgression")) {
  Arange(dst, first, step, count, site);
}

}  // namespace AscendC

#undef TILEBENCH_CLAMP
#undef TILEBENCH_GATE
#undef TILEBENCH_GATED
#undef TILEBENCH_SCALED_GATE
#undef TILEBENCH_LIBRARY_CALL
#undef TILEBENCH_OF_ONE
#undef TILEBENCH_OF_TWO
#undef TILEBENCH_SOURCE_TYPES
#undef TILEBENCH_TWO_SOURCES
