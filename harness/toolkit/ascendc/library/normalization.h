#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

// Normalisations over the last axis of a [B, S, H] tensor. Of the tiling they need bLength,
// sLength and hLength. Where it has them, they also heed originalHLength, its reciprocal, and how
// many rows are to be in the scratch at a time.
namespace AscendC {

// For a LayerNorm of [A, R], which takes its shape from here and not from the tiling.
struct LayerNormPara {
  uint32_t aLength = 0;
  uint32_t rLength = 0;
  uint32_t rLengthWithPadding = 0;
};
struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
  bool isOutputRstd = true;  // otherwise the variance
};
inline constexpr LayerNormConfig LNCFG_NORM;

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct NormOperands {
  VectorOperand d;
  VectorOperand a;
  VectorOperand gamma;
  ScratchArgument scratch;
  double epsilon;
  // Of a LayerNorm.
  VectorOperand beta = {};
  VectorOperand mean = {};
  VectorOperand spread = {};  // the variance, or the reciprocal of the deviation
};

void IssueRmsNorm(const Site& site, const AscendC::RmsNormTiling& tiling,
                  const NormOperands& operands, bool is_basic_block);
void IssueLayerNorm(const Site& site, const AscendC::LayerNormTiling& tiling,
                    const NormOperands& operands, bool reuses_source);
void IssueLayerNorm(const Site& site, const AscendC::LayerNormPara& shape,
                    const AscendC::LayerNormSeparateTiling& tiling,
                    const AscendC::LayerNormConfig& config, const NormOperands& operands);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, bool kIsBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, lowering::AnyTensor src, lowering::AnyTensor gamma,
             const lowering::ScratchArgument& scratch, std::type_identity_t<T> epsilon,
             const RmsNormTiling& tiling) {
  lowering::IssueRmsNorm(
      tilebench::CallSite("RmsNorm"), tiling,
      {lowering::OperandOf(dst), src, gamma, scratch, static_cast<double>(epsilon)}, kIsBasicBlock);
}
template <typename T, bool kIsBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, lowering::AnyTensor src, lowering::AnyTensor gamma,
             std::type_identity_t<T> epsilon, const RmsNormTiling& tiling) {
  RmsNorm<T, kIsBasicBlock>(dst, src, gamma, {}, epsilon, tiling);
}

template <typename T, bool kReusesSource = false>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor variance,
               lowering::AnyTensor src, lowering::AnyTensor gamma, lowering::AnyTensor beta,
               const lowering::ScratchArgument& scratch, std::type_identity_t<T> epsilon,
               const LayerNormTiling& tiling) {
  lowering::IssueLayerNorm(tilebench::CallSite("LayerNorm"), tiling,
                           {lowering::OperandOf(dst), src, gamma, scratch,
                            static_cast<double>(epsilon), beta, mean, variance},
                           kReusesSource);
}
template <typename T, bool kReusesSource = false>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor variance,
               lowering::AnyTensor src, lowering::AnyTensor gamma, lowering::AnyTensor beta,
               std::type_identity_t<T> epsilon, const LayerNormTiling& tiling) {
  LayerNorm<T, kReusesSource>(dst, mean, variance, src, gamma, beta, {}, epsilon, tiling);
}

template <typename U, typename T, bool = false, const LayerNormConfig& kConfig = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor rstd,
               lowering::AnyTensor src, const LocalTensor<U>& gamma, lowering::AnyTensor beta,
               float epsilon, const lowering::ScratchArgument& scratch, const LayerNormPara& shape,
               const LayerNormSeparateTiling& tiling) {
  lowering::IssueLayerNorm(tilebench::CallSite("LayerNorm"), shape, tiling, kConfig,
                           {lowering::OperandOf(dst), src, lowering::OperandOf(gamma), scratch,
                            epsilon, beta, mean, rstd});
}
template <typename U, typename T, bool = false, const LayerNormConfig& kConfig = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor rstd,
               lowering::AnyTensor src, const LocalTensor<U>& gamma, lowering::AnyTensor beta,
               float epsilon, const LayerNormPara& shape, const LayerNormSeparateTiling& tiling) {
  LayerNorm<U, T, false, kConfig>(dst, mean, rstd, src, gamma, beta, epsilon, {}, shape, tiling);
}

}  // namespace AscendC
