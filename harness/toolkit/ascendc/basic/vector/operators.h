#pragma once

#include "tilebench/toolkit/ascendc/basic/vector/compare.h"
#include "tilebench/toolkit/ascendc/basic/vector/elementwise.h"

// `dst = src0 + src1` works on the whole of dst, and `bits = src0 < src1` on the whole of src0.
namespace tilebench::ascendc::detail {

struct PendingArithmetic {
  template <typename T>
  void AssignTo(const AscendC::LocalTensor<T>& dst) const {
    IssueElementwise(CallSite("an operator"), {op}, {dst.GetSize()}, OperandOf(dst), a, b);
  }
  VectorOp op;
  VectorOperand a;
  VectorOperand b;
};

struct PendingComparison {
  template <typename T>
  void AssignTo(const AscendC::LocalTensor<T>& dst) const {
    CompareLanes(CallSite("an operator"), relation, {count}, {dst.address()}, a, {b});
  }
  Relation relation;
  VectorOperand a;
  VectorOperand b;
  int64_t count;
};

}  // namespace tilebench::ascendc::detail

namespace AscendC {

#define TILEBENCH_ARITHMETIC(symbol, kOp)                                                         \
  template <typename T, typename U>                                                               \
  lowering::PendingArithmetic operator symbol(const LocalTensor<T>& a, const LocalTensor<U>& b) { \
    return {tilebench::VectorOp::kOp, lowering::OperandOf(a), lowering::OperandOf(b)};            \
  }
TILEBENCH_ARITHMETIC(+, kAdd)
TILEBENCH_ARITHMETIC(-, kSub)
TILEBENCH_ARITHMETIC(*, kMul)
TILEBENCH_ARITHMETIC(/, kDiv)
TILEBENCH_ARITHMETIC(&, kAnd)
TILEBENCH_ARITHMETIC(|, kOr)
#undef TILEBENCH_ARITHMETIC

#define TILEBENCH_COMPARISON(symbol, kRelation)                                                   \
  template <typename T, typename U>                                                               \
  lowering::PendingComparison operator symbol(const LocalTensor<T>& a, const LocalTensor<U>& b) { \
    return {tilebench::Relation::kRelation, lowering::OperandOf(a), lowering::OperandOf(b),       \
            a.GetSize()};                                                                         \
  }
TILEBENCH_COMPARISON(<, kLess)
TILEBENCH_COMPARISON(>, kGreater)
TILEBENCH_COMPARISON(<=, kLessOrEqual)
TILEBENCH_COMPARISON(>=, kGreaterOrEqual)
TILEBENCH_COMPARISON(==, kEqual)
TILEBENCH_COMPARISON(!=, kNotEqual)
#undef TILEBENCH_COMPARISON

}  // namespace AscendC
