#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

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

void IssueCumulativeSum(const Site& site, const AscendC::CumSumConfig& config,
                        const AscendC::CumSumInfo& shape, const VectorOperand& d,
                        const VectorOperand& last_row, const VectorOperand& a);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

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
