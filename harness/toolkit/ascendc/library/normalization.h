#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"

// Normalisations over the last axis of a [B, S, H] tensor. Of the tiling they read bLength,
// sLength, hLength and originalHLength; columns past the last become zeros. Scratch memory is left
// alone.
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

void IssueRmsNorm(const Site& site, const AscendC::RmsNormTiling& tiling, const VectorOperand& d,
                  const VectorOperand& a, const VectorOperand& gamma, double epsilon);

struct LayerNormOperands {
  VectorOperand d;
  VectorOperand mean;
  VectorOperand spread;  // the variance, or the reciprocal of the deviation
  VectorOperand a;
  VectorOperand gamma;
  VectorOperand beta;
};
void IssueLayerNorm(const Site& site, const AscendC::LayerNormTiling& tiling,
                    const LayerNormOperands& operands, double epsilon);
void IssueLayerNorm(const Site& site, const AscendC::LayerNormPara& shape,
                    const AscendC::LayerNormConfig& config, const LayerNormOperands& operands,
                    double epsilon);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, bool = false>
void RmsNorm(const LocalTensor<T>& dst, lowering::AnyTensor src, lowering::AnyTensor gamma,
             std::type_identity_t<T> epsilon, const RmsNormTiling& tiling) {
  lowering::IssueRmsNorm(tilebench::CallSite("RmsNorm"), tiling, lowering::OperandOf(dst), src,
                         gamma, epsilon);
}
template <typename T, bool = false>
void RmsNorm(const LocalTensor<T>& dst, lowering::AnyTensor src, lowering::AnyTensor gamma,
             const lowering::Scratch&, std::type_identity_t<T> epsilon,
             const RmsNormTiling& tiling) {
  RmsNorm(dst, src, gamma, epsilon, tiling);
}

template <typename T, bool = false>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor variance,
               lowering::AnyTensor src, lowering::AnyTensor gamma, lowering::AnyTensor beta,
               std::type_identity_t<T> epsilon, const LayerNormTiling& tiling) {
  lowering::IssueLayerNorm(tilebench::CallSite("LayerNorm"), tiling,
                           {lowering::OperandOf(dst), mean, variance, src, gamma, beta}, epsilon);
}
template <typename T, bool = false>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor variance,
               lowering::AnyTensor src, lowering::AnyTensor gamma, lowering::AnyTensor beta,
               const lowering::Scratch&, std::type_identity_t<T> epsilon,
               const LayerNormTiling& tiling) {
  LayerNorm(dst, mean, variance, src, gamma, beta, epsilon, tiling);
}

template <typename U, typename T, bool = false, const LayerNormConfig& kConfig = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor rstd,
               lowering::AnyTensor src, const LocalTensor<U>& gamma, lowering::AnyTensor beta,
               float epsilon, const LayerNormPara& shape,
               const LayerNormSeparateTiling& /*tiling*/) {
  lowering::IssueLayerNorm(
      tilebench::CallSite("LayerNorm"), shape, kConfig,
      {lowering::OperandOf(dst), mean, rstd, src, lowering::OperandOf(gamma), beta}, epsilon);
}
template <typename U, typename T, bool = false, const LayerNormConfig& kConfig = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor rstd,
               lowering::AnyTensor src, const LocalTensor<U>& gamma, lowering::AnyTensor beta,
               float epsilon, const lowering::Scratch& /*scratch*/, const LayerNormPara& shape,
               const LayerNormSeparateTiling& tiling) {
  LayerNorm<U, T, false, kConfig>(dst, mean, rstd, src, gamma, beta, epsilon, shape, tiling);
}

}  // namespace AscendC
