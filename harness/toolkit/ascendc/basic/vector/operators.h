#pragma once

#include "tilebench/toolkit/ascendc/basic/vector/compare.h"
#include "tilebench/toolkit/ascendc/basic/vector/elementwise.h"

// `dst = src0 + src1` works on the whole of dst, and `bits = src0 < src1` on the whole of src0.
namespace tilebench::ascendc::detail {

// An operator takes no extra argument, so its left operand notes the caller's line as it converts.
struct SitedOperand {
  template <typename T>
  SitedOperand(const AscendC::LocalTensor<T>& tensor, TILEBENCH_SITE("an operator"))
      : operand(OperandOf(tensor)), count(tensor.GetSize()), where(site) {}
  VectorOperand operand;
  int64_t count;
  Site where;
};

struct PendingArithmetic {
  template <typename T>
  void AssignTo(const AscendC::LocalTensor<T>& dst) const {
    IssueElementwise(a.where, {op}, {dst.GetSize()}, OperandOf(dst), a.operand, b);
  }
  VectorOp op;
  SitedOperand a;
  VectorOperand b;
};

struct PendingComparison {
  template <typename T>
  void AssignTo(const AscendC::LocalTensor<T>& dst) const {
    CompareLanes(a.where, relation, {a.count}, {dst.address()}, a.operand, {b});
  }
  Relation relation;
  SitedOperand a;
  VectorOperand b;
};

}  // namespace tilebench::ascendc::detail

namespace AscendC {

#define TILEBENCH_OPERATOR(symbol, Pending, what)                                               \
  template <typename T>                                                                         \
  lowering::Pending operator symbol(const lowering::SitedOperand& a, const LocalTensor<T>& b) { \
    return {tilebench::what, a, lowering::OperandOf(b)};                                        \
  }
TILEBENCH_OPERATOR(+, PendingArithmetic, VectorOp::kAdd)
TILEBENCH_OPERATOR(-, PendingArithmetic, VectorOp::kSub)
TILEBENCH_OPERATOR(*, PendingArithmetic, VectorOp::kMul)
TILEBENCH_OPERATOR(/, PendingArithmetic, VectorOp::kDiv)
TILEBENCH_OPERATOR(&, PendingArithmetic, VectorOp::kAnd)
TILEBENCH_OPERATOR(|, PendingArithmetic, VectorOp::kOr)
TILEBENCH_OPERATOR(<, PendingComparison, Relation::kLess)
TILEBENCH_OPERATOR(>, PendingComparison, Relation::kGreater)
TILEBENCH_OPERATOR(<=, PendingComparison, Relation::kLessOrEqual)
TILEBENCH_OPERATOR(>=, PendingComparison, Relation::kGreaterOrEqual)
TILEBENCH_OPERATOR(==, PendingComparison, Relation::kEqual)
TILEBENCH_OPERATOR(!=, PendingComparison, Relation::kNotEqual)
#undef TILEBENCH_OPERATOR

}  // namespace AscendC
