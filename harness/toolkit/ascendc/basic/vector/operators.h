#pragma once

#include "tilebench/toolkit/ascendc/basic/vector/compare.h"
#include "tilebench/toolkit/ascendc/basic/vector/elementwise.h"

// `dst = src0 + src1` works on the whole of dst, and `bits = src0 < src1` on the whole of src0.
namespace tilebench::ascendc::detail {

struct PendingArithmetic {
  template <typename T>
  void AssignTo(const AscendC::LocalTensor<T>& dst) const {
    IssueElementwise(CallSite("an operator"), call, {op}, CountedLanes(dst.GetSize()),
                     OperandOf(dst), a, b);
  }
  CallName call;
  VectorOp op;
  VectorOperand a;
  VectorOperand b;
};

struct PendingComparison {
  template <typename T>
  void AssignTo(const AscendC::LocalTensor<T>& dst) const {
    IssueComparison(CallSite("an operator"), relation, {count}, {dst.address()}, a, {b});
  }
  Relation relation;
  VectorOperand a;
  VectorOperand b;
  int64_t count;
};

}  // namespace tilebench::ascendc::detail

namespace AscendC {

#define TILEBENCH_ARITHMETIC(symbol, Name)                                                        \
  template <typename T, typename U>                                                               \
  lowering::PendingArithmetic operator symbol(const LocalTensor<T>& a, const LocalTensor<U>& b) { \
    return {#Name, tilebench::VectorOp::k##Name, lowering::OperandOf(a), lowering::OperandOf(b)}; \
  }
TILEBENCH_ARITHMETIC(+, Add)
TILEBENCH_ARITHMETIC(-, Sub)
TILEBENCH_ARITHMETIC(*, Mul)
TILEBENCH_ARITHMETIC(/, Div)
TILEBENCH_ARITHMETIC(&, And)
TILEBENCH_ARITHMETIC(|, Or)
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
