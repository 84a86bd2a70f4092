#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "tilebench/chip/emulator/routine.h"
#include "tilebench/toolkit/ascendc/basic/vector/compare.h"
#include "tilebench/toolkit/ascendc/basic/vector/elementwise.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

// The vendor's high-level elementwise calls. Each may be given scratch memory, and without a count
// takes the whole tensor. Their rules are in math_rules.cpp.
namespace tilebench::ascendc::detail {

// A call without a count takes all of its first source that is a tensor.
template <typename First, typename Second>
uint32_t WholeCount(const First& src0, const Second& src1) {
  if constexpr (requires { src0.GetSize(); }) {
    return src0.GetSize();
  } else {
    return src1.GetSize();
  }
}

struct MathCall {
  CallName name;
  bool option;  // the call's isReuseSource or highPrecision
  int64_t count;
  VectorOperand d;
  OperandOrScalar a;
  std::optional<OperandOrScalar> b;
  ScratchArgument scratch;
  int64_t room;  // the fewest elements that d and a say they have
};

template <typename T, typename U>
MathCall MathOfOne(const CallName& name, bool option, const AscendC::LocalTensor<T>& dst,
                   const AscendC::LocalTensor<U>& src, const ScratchArgument& scratch,
                   uint32_t count) {
  return {name,
          option,
          count,
          OperandOf(dst),
          {OperandOf(src)},
          {},
          scratch,
          std::min(dst.GetSize(), src.GetSize())};
}

template <typename T, typename First, typename Second>
MathCall MathOfTwo(const CallName& name, const AscendC::LocalTensor<T>& dst, const First& src0,
                   const Second& src1, const ScratchArgument& scratch, uint32_t count) {
  return {name,
          false,
          count,
          OperandOf(dst),
          SecondSource<T>(src0),
          SecondSource<T>(src1),
          scratch,
          std::min(dst.GetSize(), WholeCount(src0, src1))};
}

// `parameter` is the routine's b, for a call of one source.
void IssueRoutine(const Site& site, const MathCall& math, Routine routine, double parameter = 0);
void IssueInstruction(const Site& site, const MathCall& math, const Elementwise& operation);
void IssueFunction(const Site& site, const MathCall& math, double (*function)(double));
double LogOfGamma(double x);  // of its size
double DigammaOf(double x);
// a times the activation of b.
void IssueGate(const Site& site, const MathCall& math, Routine activation, double parameter = 0);
// `first` adds the first value.
void IssueProgression(const Site& site, const VectorOperand& d, const Elementwise& first,
                      double step, int64_t count);

}  // namespace tilebench::ascendc::detail

// One form of a call. Kernels pass calls as pointers, so each has the vendor's own signature.
#define TILEBENCH_FORM_OF_ONE(Name, parameters, scratch, count, Issue, ...)                      \
  template <typename T, bool kOption = false, bool = false>                                      \
  void Name parameters {                                                                         \
    using enum tilebench::Routine;                                                               \
    lowering::Issue(tilebench::CallSite(#Name),                                                  \
                    lowering::MathOfOne(#Name, kOption, dst, src, scratch, count), __VA_ARGS__); \
  }
#define TILEBENCH_FORM_OF_TWO(Name, parameters, scratch, count, Issue, kRoutine) \
  template <typename T, bool = false, bool = false>                              \
  void Name parameters {                                                         \
    lowering::Issue(tilebench::CallSite(#Name),                                  \
                    lowering::MathOfTwo(#Name, dst, src0, src1, scratch, count), \
                    tilebench::Routine::kRoutine);                               \
  }

// With and without scratch, and with and without a count.
#define TILEBENCH_FORMS(FORM, OPERANDS, whole, Name, ...)                                  \
  FORM(Name, (OPERANDS), {}, whole, __VA_ARGS__)                                           \
  FORM(Name, (OPERANDS, uint32_t count), {}, count, __VA_ARGS__)                           \
  FORM(Name, (OPERANDS, const lowering::Scratch& scratch), scratch, whole, __VA_ARGS__)    \
  FORM(Name, (OPERANDS, const lowering::Scratch& scratch, uint32_t count), scratch, count, \
       __VA_ARGS__)
#define TILEBENCH_ONE_SOURCE const LocalTensor<T>&dst, const LocalTensor<T>&src
#define TILEBENCH_TWO_SOURCES \
  const LocalTensor<T>&dst, const LocalTensor<T>&src0, const LocalTensor<T>&src1
#define TILEBENCH_TENSORS_OR_SCALARS const LocalTensor<T>&dst, const auto &src0, const auto &src1

// After the name come the function that issues the call, and its last arguments.
#define TILEBENCH_OF_ONE(...) \
  TILEBENCH_FORMS(TILEBENCH_FORM_OF_ONE, TILEBENCH_ONE_SOURCE, src.GetSize(), __VA_ARGS__)
#define TILEBENCH_OF_TWO(...) \
  TILEBENCH_FORMS(TILEBENCH_FORM_OF_TWO, TILEBENCH_TWO_SOURCES, src0.GetSize(), __VA_ARGS__)
// Either source may be a scalar.
#define TILEBENCH_OF_TWO_OR_SCALAR(...)                                \
  TILEBENCH_FORMS(TILEBENCH_FORM_OF_TWO, TILEBENCH_TENSORS_OR_SCALARS, \
                  lowering::WholeCount(src0, src1), __VA_ARGS__)

namespace AscendC {

TILEBENCH_OF_ONE(Acos, IssueRoutine, kAcos)
TILEBENCH_OF_ONE(Acosh, IssueRoutine, kAcosh)
TILEBENCH_OF_ONE(Asin, IssueRoutine, kAsin)
TILEBENCH_OF_ONE(Asinh, IssueRoutine, kAsinh)
TILEBENCH_OF_ONE(Atan, IssueRoutine, kAtan)
TILEBENCH_OF_ONE(Atanh, IssueRoutine, kAtanh)
TILEBENCH_OF_ONE(Ceil, IssueRoutine, kCeil)
TILEBENCH_OF_ONE(Cos, IssueRoutine, kCos)
TILEBENCH_OF_ONE(Cosh, IssueRoutine, kCosh)
TILEBENCH_OF_ONE(Erf, IssueRoutine, kErf)
TILEBENCH_OF_ONE(Erfc, IssueRoutine, kErfc)
TILEBENCH_OF_ONE(FasterGeluV2, IssueRoutine, kFasterGeluV2)
TILEBENCH_OF_ONE(Floor, IssueRoutine, kFloor)
TILEBENCH_OF_ONE(Frac, IssueRoutine, kFrac)
TILEBENCH_OF_ONE(Gelu, IssueRoutine, kGelu)
TILEBENCH_OF_ONE(Log10, IssueRoutine, kLog10)
TILEBENCH_OF_ONE(Log2, IssueRoutine, kLog2)
TILEBENCH_OF_ONE(Rint, IssueRoutine, kRound)
TILEBENCH_OF_ONE(Round, IssueRoutine, kRound)
TILEBENCH_OF_ONE(Sigmoid, IssueRoutine, kSigmoid)
TILEBENCH_OF_ONE(Sign, IssueRoutine, kSign)
TILEBENCH_OF_ONE(Sin, IssueRoutine, kSin)
TILEBENCH_OF_ONE(Sinh, IssueRoutine, kSinh)
TILEBENCH_OF_ONE(Tan, IssueRoutine, kTan)
TILEBENCH_OF_ONE(Tanh, IssueRoutine, kTanh)
TILEBENCH_OF_ONE(Trunc, IssueRoutine, kTrunc)
TILEBENCH_OF_ONE(FasterGelu, IssueRoutine, kSwish, 1.702)
TILEBENCH_OF_ONE(Silu, IssueRoutine, kSwish, 1)
TILEBENCH_OF_ONE(Digamma, IssueFunction, lowering::DigammaOf)
TILEBENCH_OF_ONE(Lgamma, IssueFunction, lowering::LogOfGamma)
TILEBENCH_OF_ONE(Log, IssueInstruction, {tilebench::VectorOp::kLn})

TILEBENCH_OF_TWO(Fmod, IssueRoutine, kFmod)
TILEBENCH_OF_TWO(Hypot, IssueRoutine, kHypot)
TILEBENCH_OF_TWO_OR_SCALAR(Power, IssueRoutine, kPower)
TILEBENCH_OF_TWO(Xor, IssueRoutine, kXor)

// src0 times an activation of src1.
TILEBENCH_OF_TWO(GeGLU, IssueGate, kGelu)
TILEBENCH_OF_TWO(ReGlu, IssueGate, kRelu)

template <typename T, bool = false, bool = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            const float& beta, const lowering::ScratchArgument& scratch, uint32_t count) {
  IssueGate(tilebench::CallSite("SwiGLU"),
            lowering::MathOfTwo("SwiGLU", dst, src0, src1, scratch, count),
            tilebench::Routine::kSwish, beta);
}
template <typename T, bool = false, bool = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            const float& beta, uint32_t count) {
  SwiGLU(dst, src0, src1, beta, lowering::ScratchArgument(), count);
}
template <typename T, bool = false, bool = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            const float& beta, const lowering::ScratchArgument& scratch = {}) {
  SwiGLU(dst, src0, src1, beta, scratch, src0.GetSize());
}

// x * sigmoid(beta * x)
template <typename T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
           std::type_identity_t<T> beta) {
  IssueRoutine(tilebench::CallSite("Swish"),
               lowering::MathOfOne("Swish", false, dst, src, {}, count), tilebench::Routine::kSwish,
               static_cast<double>(beta));
}

// The exponential of the whole part, times a series for the fraction. With no terms, the basic Exp.
template <typename T, uint8_t kTerms, bool kReusesSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src,
         const lowering::ScratchArgument& scratch, uint32_t count) {
  const tilebench::Site site = tilebench::CallSite("Exp");
  if (kTerms == 0) {
    return IssueInstruction(site, MathOfOne("Exp", false, dst, src, scratch, count),
                            {tilebench::VectorOp::kExp});
  }
  IssueRoutine(site, MathOfOne("Exp.by_series", kReusesSource, dst, src, scratch, count),
               tilebench::Routine::kExpSeries, kTerms);
}
// A 0 or a 1 here would be taken for the basic Exp's isSetMask.
template <typename T, uint8_t kTerms, bool kReusesSource = false>
requires(kTerms > 1) void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              uint32_t count) {
  Exp<T, kTerms, kReusesSource>(dst, src, lowering::ScratchArgument(), count);
}

template <typename T, typename U, bool = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, std::type_identity_t<U> scalar,
          const lowering::Scratch& scratch, uint32_t count) {
  IssueInstruction(tilebench::CallSite("Axpy"),
                   lowering::MathOfOne("Axpy.with_scratch", false, dst, src, scratch, count),
                   {.op = tilebench::VectorOp::kMulAddDst, .scalar = static_cast<double>(scalar)});
}

#define TILEBENCH_CLAMP(Name, kOp)                                                                \
  template <typename T, bool = false>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, std::type_identity_t<T> limit,  \
            uint32_t count) {                                                                     \
    IssueInstruction(tilebench::CallSite(#Name),                                                  \
                     lowering::MathOfOne(#Name, false, dst, src, {}, count),                      \
                     {.op = tilebench::VectorOp::kOp, .scalar = static_cast<double>(limit)});     \
  }                                                                                               \
  template <typename T, bool = false>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                 \
            const lowering::Scratch& /*unused*/, std::type_identity_t<T> limit, uint32_t count) { \
    Name(dst, src, limit, count);                                                                 \
  }
TILEBENCH_CLAMP(ClampMax, kMin)
TILEBENCH_CLAMP(ClampMin, kMax)

template <typename T>
void Arange(const LocalTensor<T>& dst, std::type_identity_t<T> first, std::type_identity_t<T> step,
            int32_t count) {
  tilebench::Elementwise add{.op = tilebench::VectorOp::kAdd, .scalar = static_cast<double>(first)};
  if constexpr (std::is_same_v<T, int64_t>) add.exact_scalar = first;
  lowering::IssueProgression(tilebench::CallSite("Arange"), lowering::OperandOf(dst), add,
                             static_cast<double>(step), count);
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, std::type_identity_t<T> first,
                      std::type_identity_t<T> step, int32_t count) {
  Arange(dst, first, step, count);
}

}  // namespace AscendC

#undef TILEBENCH_CLAMP
#undef TILEBENCH_FORM_OF_ONE
#undef TILEBENCH_FORM_OF_TWO
#undef TILEBENCH_FORMS
#undef TILEBENCH_ONE_SOURCE
#undef TILEBENCH_TWO_SOURCES
#undef TILEBENCH_TENSORS_OR_SCALARS
#undef TILEBENCH_OF_ONE
#undef TILEBENCH_OF_TWO
#undef TILEBENCH_OF_TWO_OR_SCALAR
