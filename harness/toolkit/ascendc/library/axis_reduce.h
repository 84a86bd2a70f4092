#pragma once

#include <concepts>
#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

// The vendor's high-level reductions and running sums of a matrix along one axis. Scratch memory is
// left alone.
namespace AscendC {

enum class CumSumAlgorithm : uint8_t { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
// The vendor's API reference does not give this default. It is a guess, as is taking "the last row"
// literally along the last axis, where one sample in that reference shows the last column.
inline constexpr CumSumConfig defaultCumSumConfig = {.outputLastRow = true};

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct AxisReduction {
  VectorOp op = VectorOp::kAdd;  // or kMax or kMin
  bool averages = false;
  bool along_rows = true;  // one result a row; otherwise one a column
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t row_pitch = 0;  // elements, before rounding up to a block
};
// One reduction a row, or one elementwise instruction a row.
void ReduceAxis(const Site& site, const AxisReduction& reduction, const VectorOperand& d,
                const VectorOperand& a);

void IssueCumulativeSum(const Site& site, const AscendC::CumSumConfig& config,
                        const AscendC::CumSumInfo& shape, const VectorOperand& d,
                        const VectorOperand& last_row, const VectorOperand& a);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// R is the axis that is reduced.
namespace Pattern::Reduce {
using AR = std::true_type;
using RA = std::false_type;
}  // namespace Pattern::Reduce

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner = 0;  // the rows' pitch
  uint32_t n = 0;
};
using MeanParams = SumParams;

#define TILEBENCH_BY_PATTERN(Name, kOp, kAverages)                                          \
  template <typename T, typename Axes, bool = false>                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape,    \
            bool /*padded*/) {                                                              \
    lowering::ReduceAxis(                                                                   \
        tilebench::CallSite(#Name),                                                         \
        {tilebench::VectorOp::kOp, kAverages, Axes::value, shape[0], shape[1], shape[1]},   \
        lowering::OperandOf(dst), lowering::OperandOf(src));                                \
  }                                                                                         \
  template <typename T, typename Axes, bool = false>                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch&, \
            const uint32_t* shape, bool padded) {                                           \
    Name<T, Axes>(dst, src, shape, padded);                                                 \
  }
TILEBENCH_BY_PATTERN(ReduceSum, kAdd, false)
TILEBENCH_BY_PATTERN(ReduceMean, kAdd, true)
TILEBENCH_BY_PATTERN(ReduceMax, kMax, false)
TILEBENCH_BY_PATTERN(ReduceMin, kMin, false)
#undef TILEBENCH_BY_PATTERN

#define TILEBENCH_OF_ROWS(Name, kAverages, ...)                                              \
  template <typename T, __VA_ARGS__, bool = false, bool = false>                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& params) { \
    lowering::ReduceAxis(                                                                    \
        tilebench::CallSite(#Name),                                                          \
        {tilebench::VectorOp::kAdd, kAverages, true, params.outter, params.n, params.inner}, \
        lowering::OperandOf(dst), lowering::OperandOf(src));                                 \
  }                                                                                          \
  template <typename T, __VA_ARGS__, bool = false, bool = false>                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const lowering::Scratch&,  \
            const SumParams& params) {                                                       \
    Name(dst, src, params);                                                                  \
  }
TILEBENCH_OF_ROWS(Sum, false, int32_t = -1)
TILEBENCH_OF_ROWS(Mean, true, std::same_as<T> = T)
#undef TILEBENCH_OF_ROWS

template <typename = void, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(lowering::AnyTensor dst, lowering::AnyTensor last_row, lowering::AnyTensor src,
            const CumSumInfo& shape) {
  IssueCumulativeSum(tilebench::CallSite("CumSum"), kConfig, shape, dst, last_row, src);
}
template <typename = void, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(lowering::AnyTensor dst, lowering::AnyTensor last_row, lowering::AnyTensor src,
            const lowering::Scratch&, const CumSumInfo& shape) {
  IssueCumulativeSum(tilebench::CallSite("CumSum"), kConfig, shape, dst, last_row, src);
}

}  // namespace AscendC
