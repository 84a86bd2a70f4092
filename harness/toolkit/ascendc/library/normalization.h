#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"

// Normalisations over the last axis of a [B, S, H] tensor. Of the tiling they read bLength,
// sLength, hLength and originalHLength; columns past the last become zeros. Scratch memory is left
// alone.
namespace tilebench::ascendc::detail {

void IssueRmsNorm(const Site& site, const AscendC::RmsNormTiling& tiling, const VectorOperand& d,
                  const VectorOperand& a, const VectorOperand& gamma, double epsilon);

struct LayerNormOperands {
  VectorOperand d;
  VectorOperand mean;
  VectorOperand variance;
  VectorOperand a;
  VectorOperand gamma;
  VectorOperand beta;
};
void IssueLayerNorm(const Site& site, const AscendC::LayerNormTiling& tiling,
                    const LayerNormOperands& operands, double epsilon);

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

}  // namespace AscendC
