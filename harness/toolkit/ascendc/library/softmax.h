#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"
#include "tilebench/toolkit/ascendc/basic/vector/rearrange.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"

// The softmax of each row of a matrix, and its kin. A row's maximum and sum each fill a block.
// Scratch memory is left alone.
namespace AscendC {

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;  // the rows' pitch
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;  // the columns that count; the rest become zeros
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

// Where a call may find its shape, in order of precedence.
struct SoftmaxShapes {
  AscendC::SoftMaxShapeInfo given;
  AscendC::ShapeInfo of_source;
  AscendC::SoftMaxShapeInfo of_tiling;
  uint32_t fixed_columns = 0;  // a SoftmaxConfig's oriSrcK, which overrides them all unless it is 0
  bool packs_statistics = false;
};

template <bool kIsNz, typename Tiling>
SoftmaxShapes ShapesOf(const AscendC::SoftMaxShapeInfo& given, const AnyTensor& source,
                       const Tiling& tiling, const AscendC::SoftmaxConfig& config = {}) {
  if (kIsNz) Unsupported("a softmax in the NZ format");
  return {given,
          source.shape,
          {tiling.srcM, tiling.srcK},
          config.oriSrcK,
          config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
}

struct RowStatistics {
  VectorOperand sum;
  VectorOperand max;
};

void IssueSoftmax(const Site& site, const SoftmaxShapes& shapes, const VectorOperand& d,
                  const std::optional<RowStatistics>& found, const VectorOperand& a,
                  bool takes_logarithm = false);
void IssueSimpleSoftmax(const Site& site, const SoftmaxShapes& shapes, const VectorOperand& d,
                        const RowStatistics& known, const VectorOperand& a);
// One step of an online softmax, which does not divide. With `earlier` statistics, it also writes
// the factor by which earlier results must be rescaled.
void IssueFlashSoftmax(const Site& site, const SoftmaxShapes& shapes, const VectorOperand& d,
                       const RowStatistics& found, const VectorOperand& a,
                       const VectorOperand& rescale, const std::optional<RowStatistics>& earlier);
// With `sums_only`, each row of d is one block, of the sum of gradient * a.
void IssueSoftmaxGradient(const Site& site, const SoftmaxShapes& shapes, const VectorOperand& d,
                          const VectorOperand& gradient, const VectorOperand& a, bool sums_only);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// Element types are taken from the tensors, so most template arguments go unused.

template <typename = void, bool = false, bool = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
             lowering::AnyTensor src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmax(tilebench::CallSite("SoftMax"),
               lowering::ShapesOf<kIsNz>(shape, src, tiling, kConfig), dst, {{sum, max}}, src);
}
template <typename = void, bool = false, bool = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
             lowering::AnyTensor src, const lowering::Scratch&, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}) {
  SoftMax<void, false, false, kIsNz, kConfig>(dst, sum, max, src, tiling, shape);
}

template <typename = void, bool = false, bool = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(lowering::AnyTensor dst, lowering::AnyTensor src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmax(tilebench::CallSite("SoftMax"),
               lowering::ShapesOf<false>(shape, src, tiling, kConfig), dst, {}, src);
}
template <typename = void, bool = false, bool = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftMax(lowering::AnyTensor dst, lowering::AnyTensor src, const lowering::Scratch&,
             const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  SoftMax<void, false, false, kConfig>(dst, src, tiling, shape);
}

template <typename = void, bool = false, bool = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SimpleSoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                   lowering::AnyTensor src, const SoftMaxTiling& tiling,
                   const SoftMaxShapeInfo& shape = {}) {
  IssueSimpleSoftmax(tilebench::CallSite("SimpleSoftMax"),
                     lowering::ShapesOf<kIsNz>(shape, src, tiling, kConfig), dst, {sum, max}, src);
}
template <typename = void, bool = false, bool = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SimpleSoftMax(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                   lowering::AnyTensor src, const lowering::Scratch&, const SoftMaxTiling& tiling,
                   const SoftMaxShapeInfo& shape = {}) {
  SimpleSoftMax<void, false, false, kIsNz, kConfig>(dst, sum, max, src, tiling, shape);
}

template <typename = void, bool kUpdates = false, bool = false, bool = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                    lowering::AnyTensor src, lowering::AnyTensor rescale,
                    lowering::AnyTensor earlier_sum, lowering::AnyTensor earlier_max,
                    const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  std::optional<lowering::RowStatistics> earlier;
  if (kUpdates) earlier = {earlier_sum, earlier_max};
  IssueFlashSoftmax(tilebench::CallSite("SoftmaxFlashV2"),
                    lowering::ShapesOf<kIsNz>(shape, src, tiling, kConfig), dst, {sum, max}, src,
                    rescale, earlier);
}
template <typename = void, bool kUpdates = false, bool = false, bool = false, bool kIsNz = false,
          const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void SoftmaxFlashV2(lowering::AnyTensor dst, lowering::AnyTensor sum, lowering::AnyTensor max,
                    lowering::AnyTensor src, lowering::AnyTensor rescale,
                    lowering::AnyTensor earlier_sum, lowering::AnyTensor earlier_max,
                    const lowering::Scratch&, const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& shape = {}) {
  SoftmaxFlashV2<void, kUpdates, false, false, kIsNz, kConfig>(
      dst, sum, max, src, rescale, earlier_sum, earlier_max, tiling, shape);
}

template <typename = void, bool = false, bool kIsNz = false>
void SoftmaxGrad(lowering::AnyTensor dst, lowering::AnyTensor gradient, lowering::AnyTensor src,
                 const SoftMaxTiling& tiling, bool sums_only = false,
                 const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmaxGradient(tilebench::CallSite("SoftmaxGrad"),
                       lowering::ShapesOf<kIsNz>(shape, src, tiling), dst, gradient, src,
                       sums_only);
}
template <typename = void, bool = false, bool kIsNz = false>
void SoftmaxGrad(lowering::AnyTensor dst, lowering::AnyTensor gradient, lowering::AnyTensor src,
                 const lowering::Scratch&, const SoftMaxTiling& tiling, bool sums_only = false,
                 const SoftMaxShapeInfo& shape = {}) {
  SoftmaxGrad<void, false, kIsNz>(dst, gradient, src, tiling, sums_only, shape);
}

// Fills each row whose maximum has the bits `from`, and returns whether there was one.
template <typename T, typename Max, bool kIsNz = false, uint8_t kIsMaxPacked = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& rows, const LocalTensor<Max>& max, uint32_t from,
                      std::type_identity_t<T> to, const SoftMaxShapeInfo& shape) {
  if (kIsNz) lowering::Unsupported("a softmax in the NZ format");
  constexpr uint32_t kMaxPitch = kIsMaxPacked != 0 ? 1 : ONE_BLK_SIZE / sizeof(Max);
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
                lowering::AnyTensor src, const lowering::Scratch&, const LogSoftMaxTiling& tiling,
                const SoftMaxShapeInfo& shape = {}) {
  IssueSoftmax(tilebench::CallSite("LogSoftMax"), lowering::ShapesOf<kIsNz>(shape, src, tiling),
               dst, {{sum, max}}, src, true);
}

}  // namespace AscendC
