#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"
#include "tilebench/toolkit/ascendc/basic/vector/rearrange.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

// The softmax of each row of a matrix, and its kin. A row's maximum and sum each fill a block.
namespace AscendC {

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;  // the rows' pitch
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;  // the columns that count; the rest are computed, but move no statistic
};

struct SoftMaxParams {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  uint32_t loopCnt = 1;  // the steps so far, this one included
  uint32_t splitMeanCnt = 8;
  float alpha = 0.9375;
};

// WITHOUT_BRC makes SoftmaxFlashV2 keep one element, not a block, for each row's statistics.
enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

// The calls take only the shape from a tiling.
template <typename... Sizes>
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, Sizes... /*rest*/) {
  return {.srcM = shape.srcM, .srcK = shape.srcK};
}

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct SoftmaxSetup {
  // Where a call may find its shape, in order of precedence.
  AscendC::SoftMaxShapeInfo given;
  AscendC::ShapeInfo of_source;
  AscendC::SoftMaxShapeInfo of_tiling;
  uint32_t fixed_columns = 0;  // a SoftmaxConfig's oriSrcK, which overrides them all unless it is 0
  uint32_t tiled_rows = 0;     // the tiling's splitM
  bool packs_statistics = false;
  bool is_basic_block = false;
  ScratchArgument scratch;
};

template <bool kIsNz, bool kIsBasicBlock = false, typename Tiling>
SoftmaxSetup SetupOf(const AscendC::SoftMaxShapeInfo& given, const AnyTensor& source,
                     const ScratchArgument& scratch, const Tiling& tiling,
                     const AscendC::SoftmaxConfig& config = {}) {
  if (kIsNz) Unsupported("a softmax in the NZ format");
  return {given,
          source.shape,
          {tiling.srcM, tiling.srcK},
          config.oriSrcK,
          tiling.splitM,
          config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC,
          kIsBasicBlock,
          scratch};
}

struct RowStatistics {
  VectorOperand sum;
  VectorOperand max;
};

void IssueSoftmax(const Site& site, const SoftmaxSetup& setup, const VectorOperand& d,
                  const std::optional<RowStatistics>& found, const VectorOperand& a,
                  bool takes_logarithm = false);
void IssueSimpleSoftmax(const Site& site, const SoftmaxSetup& setup, const VectorOperand& d,
                        const RowStatistics& known, const VectorOperand& a);
// One step of an online softmax, which does not divide. With `earlier` statistics, it also writes
// the factor by which earlier results must be rescaled.
void IssueFlashSoftmax(const Site& site, const SoftmaxSetup& setup, const VectorOperand& d,
                       const RowStatistics& found, const VectorOperand& a,
                       const VectorOperand& rescale, const std::optional<RowStatistics>& earlier);
// The same for scores whose eighths are first shifted by their means, so that halves do not
// overflow.
struct ShiftedStatistics : RowStatistics {
  VectorOperand mean;
};
void IssueShiftedSoftmax(const Site& site, const SoftmaxSetup& setup,
                         const AscendC::SoftMaxParams& params, const VectorOperand& d,
                         const ShiftedStatistics& found, const VectorOperand& a,
                         const VectorOperand& rescale,
                         const std::optional<ShiftedStatistics>& earlier);
// With `sums_only`, each row of d is one block, of the sum of gradient * a.
void IssueSoftmaxGradient(const Site& site, const SoftmaxSetup& setup, const VectorOperand& d,
                          const VectorOperand& gradient, const VectorOperand& a, bool sums_only);
// Checks a call of AdjustSoftMaxRes, and waits for the maxima.
void PrepareAdjustment(const Site& site, const VectorOperand& rows, const VectorOperand& max);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// Element types are taken from the tensors, so most template arguments go unused.

template <typename = void, bool = false, bool kIsBasicBlock = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
             lowering::AnyTensor src, const lowering::ScratchArgument& scratch,
             const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmax(tilebench::CallSite("SoftMax"),
               lowering::SetupOf<kIsNz, kIsBasicBlock>(shape, src, scratch, tiling, kConfig), dst,
               {{sum, max}}, src);
}
template <typename = void, bool = false, bool kIsBasicBlock = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
             lowering::AnyTensor src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}) {
  SoftMax<void, false, kIsBasicBlock, kIsNz, kConfig>(dst, sum, max, src,
                                                      lowering::ScratchArgument(), tiling, shape);
}

template <typename = void, bool = false, bool kIsBasicBlock = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(lowering::AnyTensor dst, lowering::AnyTensor src,
             const lowering::ScratchArgument& scratch, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmax(tilebench::CallSite("SoftMax"),
               lowering::SetupOf<false, kIsBasicBlock>(shape, src, scratch, tiling, kConfig), dst,
               {}, src);
}
template <typename = void, bool = false, bool kIsBasicBlock = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(lowering::AnyTensor dst, lowering::AnyTensor src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}) {
  SoftMax<void, false, kIsBasicBlock, kConfig>(dst, src, lowering::ScratchArgument(), tiling,
                                               shape);
}

template <typename = void, bool = false, bool kIsBasicBlock = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SimpleSoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                   lowering::AnyTensor src, const lowering::ScratchArgument& scratch,
                   const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  IssueSimpleSoftmax(tilebench::CallSite("SimpleSoftMax"),
                     lowering::SetupOf<kIsNz, kIsBasicBlock>(shape, src, scratch, tiling, kConfig),
                     dst, {sum, max}, src);
}
template <typename = void, bool = false, bool kIsBasicBlock = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SimpleSoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                   lowering::AnyTensor src, const SoftMaxTiling& tiling,
                   const SoftMaxShapeInfo& shape = {}) {
  SimpleSoftMax<void, false, kIsBasicBlock, kIsNz, kConfig>(
      dst, sum, max, src, lowering::ScratchArgument(), tiling, shape);
}

template <typename = void, bool kUpdates = false, bool = false, bool kIsBasicBlock = false,
          bool kIsNz = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                    lowering::AnyTensor src, lowering::AnyTensor rescale,
                    lowering::AnyTensor earlier_sum, lowering::AnyTensor earlier_max,
                    const lowering::ScratchArgument& scratch, const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& shape = {}) {
  std::optional<lowering::RowStatistics> earlier;
  if (kUpdates) earlier = {earlier_sum, earlier_max};
  IssueFlashSoftmax(tilebench::CallSite("SoftmaxFlashV2"),
                    lowering::SetupOf<kIsNz, kIsBasicBlock>(shape, src, scratch, tiling, kConfig),
                    dst, {sum, max}, src, rescale, earlier);
}
template <typename = void, bool kUpdates = false, bool = false, bool kIsBasicBlock = false,
          bool kIsNz = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                    lowering::AnyTensor src, lowering::AnyTensor rescale,
                    lowering::AnyTensor earlier_sum, lowering::AnyTensor earlier_max,
                    const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  SoftmaxFlashV2<void, kUpdates, false, kIsBasicBlock, kIsNz, kConfig>(
      dst, sum, max, src, rescale, earlier_sum, earlier_max, lowering::ScratchArgument(), tiling,
      shape);
}

template <typename = void, typename = void, bool kUpdates = false, bool = false, bool = false,
          bool kIsNz = false, const SoftmaxConfig& = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV3(lowering::AnyTensor dst, lowering::AnyTensor mean, lowering::AnyTensor sum,
                    lowering::AnyTensor max, lowering::AnyTensor src, lowering::AnyTensor rescale,
                    lowering::AnyTensor earlier_mean, lowering::AnyTensor earlier_sum,
                    lowering::AnyTensor earlier_max, const lowering::ScratchArgument& scratch,
                    const SoftMaxTiling& tiling, const SoftMaxParams& params) {
  std::optional<lowering::ShiftedStatistics> earlier;
  if (kUpdates) earlier = {{earlier_sum, earlier_max}, earlier_mean};
  const SoftMaxShapeInfo shape{params.srcM, params.srcK, params.oriSrcM, params.oriSrcK};
  IssueShiftedSoftmax(tilebench::CallSite("SoftmaxFlashV3"),
                      lowering::SetupOf<kIsNz>(shape, src, scratch, tiling), params, dst,
                      {{sum, max}, mean}, src, rescale, earlier);
}
template <typename = void, typename = void, bool kUpdates = false, bool = false, bool = false,
          bool kIsNz = false, const SoftmaxConfig& = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV3(lowering::AnyTensor dst, lowering::AnyTensor mean, lowering::AnyTensor sum,
                    lowering::AnyTensor max, lowering::AnyTensor src, lowering::AnyTensor rescale,
                    lowering::AnyTensor earlier_mean, lowering::AnyTensor earlier_sum,
                    lowering::AnyTensor earlier_max, const SoftMaxTiling& tiling,
                    const SoftMaxParams& params) {
  SoftmaxFlashV3<void, void, kUpdates, false, false, kIsNz>(dst, mean, sum, max, src, rescale,
                                                            earlier_mean, earlier_sum, earlier_max,
                                                            {}, tiling, params);
}

template <typename = void, bool kIsBasicBlock = false, bool kIsNz = false>
void SoftmaxGradFront(lowering::AnyTensor dst, lowering::AnyTensor gradient,
                      lowering::AnyTensor src, const lowering::ScratchArgument& scratch,
                      const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmaxGradient(tilebench::CallSite("SoftmaxGradFront"),
                       lowering::SetupOf<kIsNz, kIsBasicBlock>(shape, src, scratch, tiling), dst,
                       gradient, src, true);
}
template <typename = void, bool kIsBasicBlock = false, bool kIsNz = false>
void SoftmaxGradFront(lowering::AnyTensor dst, lowering::AnyTensor gradient,
                      lowering::AnyTensor src, const SoftMaxTiling& tiling,
                      const SoftMaxShapeInfo& shape = {}) {
  SoftmaxGradFront<void, kIsBasicBlock, kIsNz>(dst, gradient, src, lowering::ScratchArgument(),
                                               tiling, shape);
}

template <typename = void, bool = false, bool kIsNz = false>
void SoftmaxGrad(lowering::AnyTensor dst, lowering::AnyTensor gradient, lowering::AnyTensor src,
                 const lowering::ScratchArgument& scratch, const SoftMaxTiling& tiling,
                 bool sums_only = false, const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmaxGradient(tilebench::CallSite("SoftmaxGrad"),
                       lowering::SetupOf<kIsNz>(shape, src, scratch, tiling), dst, gradient, src,
                       sums_only);
}
template <typename = void, bool = false, bool kIsNz = false>
void SoftmaxGrad(lowering::AnyTensor dst, lowering::AnyTensor gradient, lowering::AnyTensor src,
                 const SoftMaxTiling& tiling, bool sums_only = false,
                 const SoftMaxShapeInfo& shape = {}) {
  SoftmaxGrad<void, false, kIsNz>(dst, gradient, src, lowering::ScratchArgument(), tiling,
                                  sums_only, shape);
}

// Fills each row whose maximum has the bits `from`, and returns whether there was one.
template <typename T, typename Max, bool kIsNz = false, uint8_t kIsMaxPacked = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& rows, const LocalTensor<Max>& max, uint32_t from,
                      std::type_identity_t<T> to, const SoftMaxShapeInfo& shape) {
  if (kIsNz) lowering::Unsupported("a softmax in the NZ format");
  constexpr uint32_t kMaxPitch = kIsMaxPacked != 0 ? 1 : ONE_BLK_SIZE / sizeof(Max);
  lowering::PrepareAdjustment(tilebench::CallSite("AdjustSoftMaxRes"), lowering::OperandOf(rows),
                              lowering::OperandOf(max));
  bool found = false;
  for (uint32_t row = 0; row < shape.srcM; ++row) {
    if (lowering::PatternOf(max.GetValue(row * kMaxPitch)).bits != from) continue;
    Duplicate(rows[row * shape.srcK], to, shape.srcK);
    found = true;
  }
  return found;
}

// A documented quirk: the logarithm is to the base 10.
template <typename = void, bool = false, bool kIsNz = false>
void LogSoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                lowering::AnyTensor src, const lowering::Scratch& scratch,
                const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmax(tilebench::CallSite("LogSoftMax"),
               lowering::SetupOf<kIsNz>(shape, src, scratch, tiling), dst, {{sum, max}}, src, true);
}

}  // namespace AscendC
