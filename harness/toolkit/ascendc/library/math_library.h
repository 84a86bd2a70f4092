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
void IssueRoutine(const char* call, Routine routine, int64_t count,
                  const AscendC::LocalTensor<T>& dst, const First& a, const Second& b = 0) {
  ApplyRoutine(CallSite(call), routine, count, OperandOf(dst), SecondSource<T>(a),
               SecondSource<T>(b));
}

// A call without a count takes all of its first source, or of dst if that source is a scalar.
template <typename T, typename Source>
uint32_t WholeCount(const AscendC::LocalTensor<T>& dst, const Source& source) {
  if constexpr (std::is_same_v<Source, AscendC::LocalTensor<T>>) {
    return source.GetSize();
  } else {
    return dst.GetSize();
  }
}

}  // namespace tilebench::ascendc::detail

// The other three forms of Name(dst, src, count).
#define TILEBENCH_FORMS_OF_ONE(Name)                                                          \
  template <typename T, bool = false, bool = false>                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src) {                           \
    Name(dst, src, src.GetSize());                                                            \
  }                                                                                           \
  template <typename T, bool = false, bool = false>                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch&) { \
    Name(dst, src, src.GetSize());                                                            \
  }                                                                                           \
  template <typename T, bool = false, bool = false>                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch&,   \
            uint32_t count) {                                                                 \
    Name(dst, src, count);                                                                    \
  }

// The other three forms of Name(dst, src0, src1, count).
#define TILEBENCH_FORMS_OF_TWO(Name)                                                 \
  template <typename T, bool = false, bool = false, typename First, typename Second> \
  void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1) {      \
    Name(dst, src0, src1, lowering::WholeCount(dst, src0));                          \
  }                                                                                  \
  template <typename T, bool = false, bool = false, typename First, typename Second> \
  void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1,        \
            const lowering::Scratch&) {                                              \
    Name(dst, src0, src1, lowering::WholeCount(dst, src0));                          \
  }                                                                                  \
  template <typename T, bool = false, bool = false, typename First, typename Second> \
  void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1,        \
            const lowering::Scratch&, uint32_t count) {                              \
    Name(dst, src0, src1, count);                                                    \
  }

#define TILEBENCH_ROUTINE_OF_ONE(Name, kRoutine)                                    \
  template <typename T, bool = false, bool = false>                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) { \
    lowering::IssueRoutine(#Name, tilebench::Routine::kRoutine, count, dst, src);   \
  }                                                                                 \
  TILEBENCH_FORMS_OF_ONE(Name)

// Either source may be a scalar.
#define TILEBENCH_ROUTINE_OF_TWO(Name, kRoutine)                                                \
  template <typename T, bool = false, bool = false, typename First, typename Second>            \
  void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1, uint32_t count) { \
    lowering::IssueRoutine(#Name, tilebench::Routine::kRoutine, count, dst, src0, src1);        \
  }                                                                                             \
  TILEBENCH_FORMS_OF_TWO(Name)

namespace AscendC {

TILEBENCH_ROUTINE_OF_ONE(Acos, kAcos)
TILEBENCH_ROUTINE_OF_ONE(Acosh, kAcosh)
TILEBENCH_ROUTINE_OF_ONE(Asin, kAsin)
TILEBENCH_ROUTINE_OF_ONE(Asinh, kAsinh)
TILEBENCH_ROUTINE_OF_ONE(Atan, kAtan)
TILEBENCH_ROUTINE_OF_ONE(Atanh, kAtanh)
TILEBENCH_ROUTINE_OF_ONE(Ceil, kCeil)
TILEBENCH_ROUTINE_OF_ONE(Cos, kCos)
TILEBENCH_ROUTINE_OF_ONE(Cosh, kCosh)
TILEBENCH_ROUTINE_OF_ONE(Erf, kErf)
TILEBENCH_ROUTINE_OF_ONE(Erfc, kErfc)
TILEBENCH_ROUTINE_OF_ONE(FasterGeluV2, kFasterGeluV2)
TILEBENCH_ROUTINE_OF_ONE(Floor, kFloor)
TILEBENCH_ROUTINE_OF_ONE(Frac, kFrac)
TILEBENCH_ROUTINE_OF_ONE(Gelu, kGelu)
TILEBENCH_ROUTINE_OF_ONE(Log10, kLog10)
TILEBENCH_ROUTINE_OF_ONE(Log2, kLog2)
TILEBENCH_ROUTINE_OF_ONE(Rint, kRound)
TILEBENCH_ROUTINE_OF_ONE(Round, kRound)
TILEBENCH_ROUTINE_OF_ONE(Sigmoid, kSigmoid)
TILEBENCH_ROUTINE_OF_ONE(Sign, kSign)
TILEBENCH_ROUTINE_OF_ONE(Sin, kSin)
TILEBENCH_ROUTINE_OF_ONE(Sinh, kSinh)
TILEBENCH_ROUTINE_OF_ONE(Tan, kTan)
TILEBENCH_ROUTINE_OF_ONE(Tanh, kTanh)
TILEBENCH_ROUTINE_OF_ONE(Trunc, kTrunc)
TILEBENCH_ROUTINE_OF_TWO(Fmod, kFmod)
TILEBENCH_ROUTINE_OF_TWO(Hypot, kHypot)
TILEBENCH_ROUTINE_OF_TWO(Power, kPower)
TILEBENCH_ROUTINE_OF_TWO(Xor, kXor)

template <typename T, bool = false, bool = false>
void Log(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  Ln(dst, src, count);
}
TILEBENCH_FORMS_OF_ONE(Log)

// x * sigmoid(beta * x), and its two special cases.
template <typename T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
           std::type_identity_t<T> beta) {
  lowering::IssueRoutine("Swish", tilebench::Routine::kSwish, count, dst, src, beta);
}
template <typename T, bool = false, bool = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  lowering::IssueRoutine("Silu", tilebench::Routine::kSwish, count, dst, src, 1);
}
TILEBENCH_FORMS_OF_ONE(Silu)
template <typename T, bool = false, bool = false>
void FasterGelu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  lowering::IssueRoutine("FasterGelu", tilebench::Routine::kSwish, count, dst, src, 1.702);
}
TILEBENCH_FORMS_OF_ONE(FasterGelu)

// src0 times an activation of src1. As on a chip, dst may be neither source.
template <typename T, bool = false, bool = false>
void GeGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
           uint32_t count) {
  Gelu(dst, src1, count);
  Mul(dst, dst, src0, count);
}
TILEBENCH_FORMS_OF_TWO(GeGLU)

template <typename T, bool = false, bool = false>
void ReGlu(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
           uint32_t count) {
  Relu(dst, src1, count);
  Mul(dst, dst, src0, count);
}
TILEBENCH_FORMS_OF_TWO(ReGlu)

template <typename T, bool = false, bool = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            const float& beta, uint32_t count) {
  Swish(dst, src1, count, beta);
  Mul(dst, dst, src0, count);
}
template <typename T, bool = false, bool = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            const float& beta, const lowering::Scratch& /*scratch*/, uint32_t count) {
  SwiGLU(dst, src0, src1, beta, count);
}
template <typename T, bool = false, bool = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            const float& beta, const lowering::Scratch& /*scratch*/ = {}) {
  SwiGLU(dst, src0, src1, beta, src0.GetSize());
}

// The basic calls, in the forms that take a series' length or scratch memory.
template <typename T, uint8_t kTaylorTerms, bool = false>
requires(kTaylorTerms > 1) void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                    uint32_t count) {
  Exp(dst, src, count);
}
template <typename T, uint8_t kTaylorTerms, bool = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch& /*scratch*/,
         uint32_t count) {
  Exp(dst, src, count);
}
template <typename T, typename U, bool = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, std::type_identity_t<U> scalar,
          const lowering::Scratch& /*scratch*/, uint32_t count) {
  Axpy(dst, src, scalar, count);
}

#define TILEBENCH_CLAMP(Name, Bound)                                                             \
  template <typename T, bool = false>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::type_identity_t<T> limit, \
            uint32_t count) {                                                                    \
    Bound(dst, src, limit, count);                                                               \
  }                                                                                              \
  template <typename T, bool = false>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch&,      \
            std::type_identity_t<T> limit, uint32_t count) {                                     \
    Bound(dst, src, limit, count);                                                               \
  }
TILEBENCH_CLAMP(ClampMax, Mins)
TILEBENCH_CLAMP(ClampMin, Maxs)

template <typename T>
void Arange(const LocalTensor<T>& dst, std::type_identity_t<T> first, std::type_identity_t<T> step,
            int32_t count) {
  CreateVecIndex(dst, 0, count);
  Muls(dst, dst, step, count);
  Adds(dst, dst, first, count);
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, std::type_identity_t<T> first,
                      std::type_identity_t<T> step, int32_t count) {
  Arange(dst, first, step, count);
}

}  // namespace AscendC

#undef TILEBENCH_CLAMP
#undef TILEBENCH_FORMS_OF_ONE
#undef TILEBENCH_FORMS_OF_TWO
#undef TILEBENCH_ROUTINE_OF_ONE
#undef TILEBENCH_ROUTINE_OF_TWO
