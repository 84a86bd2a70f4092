#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

// The vendor's high-level reductions and running sums of a matrix along one axis.
namespace AscendC {

enum class CumSumAlgorithm : uint8_t { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {.outputLastRow = true};

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner = 0;  // the rows' pitch
  uint32_t n = 0;
};
using MeanParams = SumParams;

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct AxisReduction {
  CallName name;
  VectorOp op = VectorOp::kAdd;  // or kMax, kMin or kMul
  bool averages = false;
  bool along_rows = true;  // one result a row; otherwise one a column
  bool reuses_source = false;
  int64_t rows = 0;
  int64_t columns = 0;
  bool is_padded = true;  // the call's srcInnerPad
};
void ReduceAxis(const Site& site, const AxisReduction& reduction, const VectorOperand& d,
                const VectorOperand& a, const ScratchArgument& scratch);

// With `averages`, the type in which it adds.
void SumRows(const Site& site, const AscendC::SumParams& shape, std::optional<DType> averages,
             const VectorOperand& d, const VectorOperand& a, const ScratchArgument& scratch);

void IssueXorSum(const Site& site, const VectorOperand& d, const VectorOperand& a,
                 const VectorOperand& b, int64_t count, const ScratchArgument& scratch,
                 bool reuses_source);

void IssueCumulativeSum(const Site& site, const AscendC::CumSumConfig& config,
                        const AscendC::CumSumInfo& shape, const VectorOperand& d,
                        const VectorOperand& last_row, const VectorOperand& a,
                        const ScratchArgument& scratch);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// R is the axis that is reduced.
namespace Pattern::Reduce {
using AR = std::true_type;
using RA = std::false_type;
}  // namespace Pattern::Reduce

#define TILEBENCH_BY_PATTERN(Name, row, kOp, kAverages)                                         \
  template <typename T, typename Axes, bool kReusesSource = false>                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
            const lowering::ScratchArgument& scratch, const uint32_t* shape, bool padded) {     \
    ReduceAxis(tilebench::CallSite(#Name),                                                      \
               {row, tilebench::VectorOp::kOp, kAverages, Axes::value, kReusesSource, shape[0], \
                shape[1], padded},                                                              \
               lowering::OperandOf(dst), lowering::OperandOf(src), scratch);                    \
  }                                                                                             \
  template <typename T, typename Axes, bool kReusesSource = false>                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape,        \
            bool padded) {                                                                      \
    Name<T, Axes, kReusesSource>(dst, src, lowering::ScratchArgument(), shape, padded);         \
  }
TILEBENCH_BY_PATTERN(ReduceSum, "ReduceSum.by_pattern", kAdd, false)
TILEBENCH_BY_PATTERN(ReduceMean, "ReduceMean.by_pattern", kAdd, true)
TILEBENCH_BY_PATTERN(ReduceMax, "ReduceMax.by_pattern", kMax, false)
TILEBENCH_BY_PATTERN(ReduceMin, "ReduceMax.by_pattern", kMin, false)
TILEBENCH_BY_PATTERN(ReduceProd, "ReduceProd.by_pattern", kMul, false)
// Of zeros and ones.
TILEBENCH_BY_PATTERN(ReduceAny, "ReduceAny.by_pattern", kMax, false)
TILEBENCH_BY_PATTERN(ReduceAll, "ReduceAny.by_pattern", kMin, false)
#undef TILEBENCH_BY_PATTERN

// The sum saturates.
template <typename T, bool kReusesSource = false>
void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                  const lowering::ScratchArgument& scratch, uint32_t count) {
  IssueXorSum(tilebench::CallSite("ReduceXorSum"), lowering::OperandOf(dst),
              lowering::OperandOf(src0), lowering::OperandOf(src1), count, scratch, kReusesSource);
}
template <typename T, bool kReusesSource = false>
void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                  uint32_t count) {
  ReduceXorSum<T, kReusesSource>(dst, src0, src1, {}, count);
}

template <typename T, int32_t = -1, bool = false, bool = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
         const lowering::ScratchArgument& scratch, const SumParams& shape) {
  SumRows(tilebench::CallSite("Sum"), shape, {}, lowering::OperandOf(dst), lowering::OperandOf(src),
          scratch);
}
template <typename T, int32_t = -1, bool = false, bool = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& shape) {
  Sum(dst, src, {}, shape);
}

template <typename T, typename Accumulator = T, bool = false, bool = false, int32_t = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,
          const lowering::ScratchArgument& scratch, const MeanParams& shape) {
  SumRows(tilebench::CallSite("Mean"), shape, lowering::DTypeOf<Accumulator>(),
          lowering::OperandOf(dst), lowering::OperandOf(src), scratch);
}
template <typename T, typename Accumulator = T, bool = false, bool = false, int32_t = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& shape) {
  Mean<T, Accumulator>(dst, src, {}, shape);
}

// "The last row" is taken literally, along either axis.
template <typename = void, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(lowering::AnyTensor dst, lowering::AnyTensor last_row, lowering::AnyTensor src,
            const lowering::ScratchArgument& scratch, const CumSumInfo& shape) {
  IssueCumulativeSum(tilebench::CallSite("CumSum"), kConfig, shape, dst, last_row, src, scratch);
}
template <typename = void, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(lowering::AnyTensor dst, lowering::AnyTensor last_row, lowering::AnyTensor src,
            const CumSumInfo& shape) {
  CumSum<void, kConfig>(dst, last_row, src, {}, shape);
}

}  // namespace AscendC
