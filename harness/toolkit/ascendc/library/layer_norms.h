#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/library/normalization.h"

// What goes with LayerNorm: its gradients, DeepNorm, and its steps for rows too long for UB.
namespace AscendC {

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

using NormalizePara = LayerNormPara;
struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};
constexpr NormalizeConfig GetNormalizeConfig(bool no_beta, bool no_gamma) {
  return {.isNoBeta = no_beta, .isNoGamma = no_gamma};
}
inline constexpr NormalizeConfig NLCFG_NORM = GetNormalizeConfig(false, false);
inline constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
inline constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
inline constexpr NormalizeConfig NLCFG_NOOPT = GetNormalizeConfig(true, true);

struct WelfordUpdateParam {
  uint32_t rnLength = 0;
  uint32_t abLength = 0;
  uint32_t abComputeLength = 0;
  float nRec = 0;  // 1 / the values so far, this one included
};
struct WelfordUpdateConfig {
  bool isInplace = false;  // the columns past abComputeLength are copied
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;

// Each of abLength columns stands for rnLength values; or, with a tail, the first headCountLength
// for headCount and the rest for tailCount.
struct WelfordFinalizePara {
  uint32_t rnLength = 0;
  uint32_t abLength = 0;
  uint32_t headCount = 0;
  uint32_t headCountLength = 0;
  uint32_t tailCount = 0;
  uint32_t tailCountLength = 0;
  float abRec = 0;
  float rRec = 0;  // 1 / all the values
  float rRecWithCorrection = 0;
};
struct WelfordFinalizeConfig {
  bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG;

}  // namespace AscendC

namespace tilebench::ascendc::detail {

// Of a row, or of each column. Welford's "variance" is the sum of squares, until it is final.
struct Moments {
  VectorOperand mean;
  VectorOperand variance;
};

struct NormGradientOperands {
  VectorOperand dx;
  VectorOperand normalized;
  VectorOperand dy;
  VectorOperand x;
  Moments moments;
  VectorOperand gamma;
  ScratchArgument scratch;
  double epsilon;
};

// The LayerNorm of alpha * a + residual.
void IssueDeepNorm(const Site& site, const AscendC::DeepNormTiling& tiling,
                   const NormOperands& operands, const VectorOperand& residual, double alpha,
                   bool reuses_source, bool is_basic_block);
void IssueLayerNormGrad(const Site& site, const AscendC::LayerNormGradTiling& tiling,
                        const NormGradientOperands& operands, bool reuses_source);
void IssueLayerNormGradBeta(const Site& site, const AscendC::LayerNormGradBetaTiling& tiling,
                            const VectorOperand& d_gamma, const VectorOperand& d_beta,
                            const VectorOperand& normalized, const VectorOperand& dy,
                            const ScratchArgument& scratch);
// `operands.mean` is a source here, and `operands.spread` gets the reciprocal of the deviation.
void IssueNormalize(const Site& site, const AscendC::NormalizePara& shape,
                    const AscendC::NormalizeConfig& config, const NormOperands& operands,
                    const VectorOperand& variance);
void IssueWelfordUpdate(const Site& site, const AscendC::WelfordUpdateParam& shape,
                        const Moments& after, const Moments& before, const VectorOperand& a,
                        const ScratchArgument& scratch, bool reuses_source, bool copies_rest);
void IssueWelfordFinalize(const Site& site, const AscendC::WelfordFinalizePara& shape,
                          const Moments& whole, const Moments& columns,
                          const std::optional<VectorOperand>& counts,
                          const ScratchArgument& scratch, bool corrects);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// The vendor's reference calls the third result rstd, but its library writes the variance.
template <typename T, bool kReusesSource = false, bool kIsBasicBlock = false>
void DeepNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor variance,
              lowering::AnyTensor src, lowering::AnyTensor gx, lowering::AnyTensor beta,
              lowering::AnyTensor gamma, const lowering::ScratchArgument& scratch,
              std::type_identity_t<T> alpha, std::type_identity_t<T> epsilon,
              const DeepNormTiling& tiling) {
  lowering::IssueDeepNorm(tilebench::CallSite("DeepNorm"), tiling,
                          {lowering::OperandOf(dst), src, gamma, scratch,
                           static_cast<double>(epsilon), beta, mean, variance},
                          gx, static_cast<double>(alpha), kReusesSource, kIsBasicBlock);
}
template <typename T, bool kReusesSource = false, bool kIsBasicBlock = false>
void DeepNorm(const LocalTensor<T>& dst, lowering::AnyTensor mean, lowering::AnyTensor variance,
              lowering::AnyTensor src, lowering::AnyTensor gx, lowering::AnyTensor beta,
              lowering::AnyTensor gamma, std::type_identity_t<T> alpha,
              std::type_identity_t<T> epsilon, const DeepNormTiling& tiling) {
  DeepNorm<T, kReusesSource, kIsBasicBlock>(dst, mean, variance, src, gx, beta, gamma, {}, alpha,
                                            epsilon, tiling);
}

template <typename T, bool kReusesSource = false>
void LayerNormGrad(const LocalTensor<T>& dx, lowering::AnyTensor normalized, lowering::AnyTensor dy,
                   lowering::AnyTensor x, lowering::AnyTensor variance, lowering::AnyTensor mean,
                   lowering::AnyTensor gamma, const lowering::ScratchArgument& scratch,
                   std::type_identity_t<T> epsilon, const LayerNormGradTiling& tiling,
                   const LayerNormGradShapeInfo& shape = {}) {
  if (shape.dataFormat != DataFormat::ND) lowering::Unsupported("a LayerNormGrad that is not ND");
  lowering::IssueLayerNormGrad(tilebench::CallSite("LayerNormGrad"), tiling,
                               {lowering::OperandOf(dx),
                                normalized,
                                dy,
                                x,
                                {mean, variance},
                                gamma,
                                scratch,
                                static_cast<double>(epsilon)},
                               kReusesSource);
}
template <typename T, bool kReusesSource = false>
void LayerNormGrad(const LocalTensor<T>& dx, lowering::AnyTensor normalized, lowering::AnyTensor dy,
                   lowering::AnyTensor x, lowering::AnyTensor variance, lowering::AnyTensor mean,
                   lowering::AnyTensor gamma, std::type_identity_t<T> epsilon,
                   const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& shape = {}) {
  LayerNormGrad<T, kReusesSource>(dx, normalized, dy, x, variance, mean, gamma,
                                  lowering::ScratchArgument(), epsilon, tiling, shape);
}

template <typename = void, bool = false>
void LayerNormGradBeta(lowering::AnyTensor d_gamma, lowering::AnyTensor d_beta,
                       lowering::AnyTensor normalized, lowering::AnyTensor dy,
                       const lowering::ScratchArgument& scratch,
                       const LayerNormGradBetaTiling& tiling) {
  IssueLayerNormGradBeta(tilebench::CallSite("LayerNormGradBeta"), tiling, d_gamma, d_beta,
                         normalized, dy, scratch);
}
template <typename = void, bool = false>
void LayerNormGradBeta(lowering::AnyTensor d_gamma, lowering::AnyTensor d_beta,
                       lowering::AnyTensor normalized, lowering::AnyTensor dy,
                       const LayerNormGradBetaTiling& tiling) {
  LayerNormGradBeta(d_gamma, d_beta, normalized, dy, {}, tiling);
}

template <typename = void, typename = void, bool = false,
          const NormalizeConfig& kConfig = NLCFG_NORM>
void Normalize(lowering::AnyTensor dst, const LocalTensor<float>& rstd,
               const LocalTensor<float>& mean, const LocalTensor<float>& variance,
               lowering::AnyTensor src, lowering::AnyTensor gamma, lowering::AnyTensor beta,
               const lowering::ScratchArgument& scratch, float epsilon,
               const NormalizePara& shape) {
  using lowering::OperandOf;
  lowering::IssueNormalize(
      tilebench::CallSite("Normalize"), shape, kConfig,
      {dst, src, gamma, scratch, epsilon, beta, OperandOf(mean), OperandOf(rstd)},
      OperandOf(variance));
}
template <typename = void, typename = void, bool = false,
          const NormalizeConfig& kConfig = NLCFG_NORM>
void Normalize(lowering::AnyTensor dst, const LocalTensor<float>& rstd,
               const LocalTensor<float>& mean, const LocalTensor<float>& variance,
               lowering::AnyTensor src, lowering::AnyTensor gamma, lowering::AnyTensor beta,
               float epsilon, const NormalizePara& shape) {
  Normalize<void, void, false, kConfig>(dst, rstd, mean, variance, src, gamma, beta, {}, epsilon,
                                        shape);
}

template <typename = void, typename = void, bool kReusesSource = false,
          const WelfordUpdateConfig& kConfig = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(lowering::AnyTensor mean, lowering::AnyTensor variance,
                   lowering::AnyTensor in_mean, lowering::AnyTensor in_variance,
                   lowering::AnyTensor src, const lowering::ScratchArgument& scratch,
                   const WelfordUpdateParam& shape) {
  IssueWelfordUpdate(tilebench::CallSite("WelfordUpdate"), shape, {mean, variance},
                     {in_mean, in_variance}, src, scratch, kReusesSource, kConfig.isInplace);
}
template <typename = void, typename = void, bool kReusesSource = false,
          const WelfordUpdateConfig& kConfig = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(lowering::AnyTensor mean, lowering::AnyTensor variance,
                   lowering::AnyTensor in_mean, lowering::AnyTensor in_variance,
                   lowering::AnyTensor src, const WelfordUpdateParam& shape) {
  WelfordUpdate<void, void, kReusesSource, kConfig>(mean, variance, in_mean, in_variance, src, {},
                                                    shape);
}

// With and without counts for the columns, and with and without scratch.
#define TILEBENCH_WELFORD_FINALIZE(counts, scratch, ...)                                      \
  template <bool = false, const WelfordFinalizeConfig& kConfig = WFFINALIZE_DEFAULT_CFG>      \
  void WelfordFinalize(lowering::AnyTensor mean, lowering::AnyTensor variance,                \
                       lowering::AnyTensor in_mean, lowering::AnyTensor in_variance,          \
                       __VA_ARGS__) {                                                         \
    lowering::IssueWelfordFinalize(tilebench::CallSite("WelfordFinalize"), shape,             \
                                   {mean, variance}, {in_mean, in_variance}, counts, scratch, \
                                   kConfig.isCorrection);                                     \
  }
TILEBENCH_WELFORD_FINALIZE({}, {}, const WelfordFinalizePara& shape)
TILEBENCH_WELFORD_FINALIZE({}, scratch, const lowering::Scratch& scratch,
                           const WelfordFinalizePara& shape)
TILEBENCH_WELFORD_FINALIZE(lowering::OperandOf(counts), {}, const LocalTensor<int32_t>& counts,
                           const WelfordFinalizePara& shape)
TILEBENCH_WELFORD_FINALIZE(lowering::OperandOf(counts), scratch, const LocalTensor<int32_t>& counts,
                           const lowering::Scratch& scratch, const WelfordFinalizePara& shape)
#undef TILEBENCH_WELFORD_FINALIZE

}  // namespace AscendC
