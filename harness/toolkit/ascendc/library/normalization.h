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
             std::type_identity_t<T> epsilon, const RmsNormTiling& tiling,
             TILEBENCH_SITE("RmsNorm")) {
  lowering::IssueRmsNorm(site, tiling, lowering::OperandOf(dst), src, gamma, epsilon);
}
template <typename T, bool = false>
void RmsNorm(const LocalTensor<T>& dst, lowering::AnyTensor src, lowering::AnyTensor gamma,
             const lowering::Scratch&, std::type_identity_t<T> epsilon, const RmsNormTiling& tiling,
             TILEBENCH_SITE("RmsNorm")) {
  RmsNorm(dst, src, gamma, epsilon, tiling, site);
}

template <typename T, bool = false>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor variance,
               lowering::AnyTensor src, lowering::AnyTensor gamma, lowering::AnyTensor beta,
               std::type_identity_t<T> epsilon, const LayerNormTiling& tiling,
               TILEBENCH_SITE("LayerNorm")) {
  lowering::IssueLayerNorm(site, tiling,
                           {lowering::OperandOf(dst), mean, variance, src, gamma, beta}, epsilon);
}
template <typename T, bool = false>
void LayerNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor variance,
               lowering::AnyTensor src, lowering::AnyTensor gamma, lowering::AnyTensor beta,
               const lowering::Scratch&, std::type_identity_t<T> epsilon,
               const LayerNormTiling& tiling, TILEBENCH_SITE("LayerNorm")) {
  LayerNorm(dst, mean, variance, src, gamma, beta, epsilon, tiling, site);
}

}  // namespace AscendC
