#pragma once

#include "tilebench/toolkit/ascendc/library/normalization.h"

// Normalisations along other axes than the last.
namespace tilebench::ascendc::detail {

// Of [B, S, H] along B. Gamma and beta have an element for each batch.
void IssueBatchNorm(const Site& site, const AscendC::BatchNormTiling& tiling,
                    const NormOperands& operands);
// Of [N, C, H, W], whose planes are padded to a block, over groups of channels.
void IssueGroupNorm(const Site& site, const AscendC::GroupNormTiling& tiling,
                    const NormOperands& operands, bool reuses_source);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, bool = false, bool = false>
void BatchNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
               const LocalTensor<T>& variance, const LocalTensor<T>& src,
               const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               const lowering::ScratchArgument& scratch, std::type_identity_t<T> epsilon,
               const BatchNormTiling& tiling) {
  using lowering::OperandOf;
  lowering::IssueBatchNorm(
      tilebench::CallSite("BatchNorm"), tiling,
      {OperandOf(dst), OperandOf(src), OperandOf(gamma), scratch, static_cast<double>(epsilon),
       OperandOf(beta), OperandOf(mean), OperandOf(variance)});
}
template <typename T, bool = false, bool = false>
void BatchNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
               const LocalTensor<T>& variance, const LocalTensor<T>& src,
               const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               std::type_identity_t<T> epsilon, const BatchNormTiling& tiling) {
  BatchNorm(dst, mean, variance, src, gamma, beta, {}, epsilon, tiling);
}

template <typename T, bool kReusesSource = false>
void GroupNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
               const LocalTensor<T>& variance, const LocalTensor<T>& src,
               const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               const lowering::ScratchArgument& scratch, std::type_identity_t<T> epsilon,
               const GroupNormTiling& tiling) {
  using lowering::OperandOf;
  lowering::IssueGroupNorm(
      tilebench::CallSite("GroupNorm"), tiling,
      {OperandOf(dst), OperandOf(src), OperandOf(gamma), scratch, static_cast<double>(epsilon),
       OperandOf(beta), OperandOf(mean), OperandOf(variance)},
      kReusesSource);
}
template <typename T, bool kReusesSource = false>
void GroupNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
               const LocalTensor<T>& variance, const LocalTensor<T>& src,
               const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               std::type_identity_t<T> epsilon, const GroupNormTiling& tiling) {
  GroupNorm<T, kReusesSource>(dst, mean, variance, src, gamma, beta, {}, epsilon, tiling);
}

}  // namespace AscendC
