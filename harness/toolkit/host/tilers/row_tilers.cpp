#include "tiling/row_tilers.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/shuffle.h"
#include "tilebench/toolkit/host/tilers/common.h"

namespace AscendC {
namespace {

using namespace tilebench::ascendc::detail;  // NOLINT(google-build-using-namespace)
using namespace tilebench::host;             // NOLINT(google-build-using-namespace)
using tilebench::kBlockBytes;

uint32_t SoftmaxBytes(SoftmaxKind kind, const ge::Shape& shape, uint32_t size, bool is_max) {
  const RowShape matrix(shape);
  uint32_t max = 0;
  uint32_t min = 0;
  TellSizes(SoftmaxScratch(kind, matrix.columns, size), matrix.rows, max, min);
  return is_max ? max : min;
}

template <typename Tiling>
Tiling SoftmaxTilingOf(const char* tiler, SoftmaxKind kind, const ge::Shape& shape, uint32_t size,
                       uint32_t sum_size, uint32_t bytes) {
  const RowShape matrix(shape);
  const Pieces pieces(tiler, SoftmaxScratch(kind, matrix.columns, size), bytes, matrix.rows,
                      kBasicRows);
  Tiling t;
  t.srcM = t.outMaxM = matrix.rows;
  t.srcK = t.splitK = matrix.columns;
  t.outMaxK = t.reduceK = kBlockBytes / std::max(sum_size, 1U);
  t.splitM = t.reduceM = pieces.rows;
  t.rangeM = pieces.rounds;
  t.tailM = pieces.tail;
  t.srcSize = t.srcM * t.srcK;
  t.outMaxSize = t.outMaxM * t.outMaxK;
  t.splitSize = t.splitM * t.splitK;
  t.reduceSize = t.reduceM * t.reduceK;
  t.tailSplitSize = t.tailM * t.splitK;
  t.tailReduceSize = t.tailM * t.reduceK;
  return t;
}

}  // namespace

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuses*/) {
  return SoftmaxBytes(SoftmaxKind::kPlain, shape, size, true);
}

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuses*/) {
  return SoftmaxBytes(SoftmaxKind::kPlain, shape, size, false);
}

void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes,
                       either::SoftMaxTiling tiling) {
  tiling.Set(
      SoftmaxTilingOf<SoftMaxTiling>(__func__, SoftmaxKind::kPlain, shape, size, size, bytes));
}

void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes,
                          either::LogSoftMaxTiling tiling) {
  tiling.Set(
      SoftmaxTilingOf<LogSoftMaxTiling>(__func__, SoftmaxKind::kPlain, shape, size, size, bytes));
}

uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t size, uint32_t /*sum_size*/,
                                     bool /*updates*/, bool /*is_basic_block*/,
                                     bool /*packs_statistics*/) {
  return GetSoftMaxMaxTmpSize(shape, size, false);
}

uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t /*sum_size*/,
                                     bool /*updates*/, bool /*is_basic_block*/,
                                     bool /*packs_statistics*/) {
  return GetSoftMaxMinTmpSize(shape, size, false);
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t sum_size,
                              uint32_t bytes, either::SoftMaxTiling tiling, bool /*updates*/,
                              bool /*is_basic_block*/, bool /*packs_statistics*/) {
  tiling.Set(
      SoftmaxTilingOf<SoftMaxTiling>(__func__, SoftmaxKind::kPlain, shape, size, sum_size, bytes));
}

uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t size, bool /*is_front*/,
                                  bool /*reuses*/) {
  return SoftmaxBytes(SoftmaxKind::kGradient, shape, size, true);
}

uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*is_front*/,
                                  bool /*reuses*/) {
  return SoftmaxBytes(SoftmaxKind::kGradient, shape, size, false);
}

void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes,
                           either::SoftMaxTiling tiling, bool /*is_front*/) {
  tiling.Set(
      SoftmaxTilingOf<SoftMaxTiling>(__func__, SoftmaxKind::kGradient, shape, size, size, bytes));
}

void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t /*sum_size*/,
                                    uint32_t& max, uint32_t& min, bool /*updates*/,
                                    bool /*is_basic_block*/) {
  max = SoftmaxBytes(SoftmaxKind::kShifted, shape, size, true);
  min = SoftmaxBytes(SoftmaxKind::kShifted, shape, size, false);
}

void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t sum_size,
                              uint32_t bytes, either::SoftMaxTiling tiling, bool /*updates*/,
                              bool /*is_basic_block*/) {
  tiling.Set(SoftmaxTilingOf<SoftMaxTiling>(__func__, SoftmaxKind::kShifted, shape, size, sum_size,
                                            bytes));
}

bool IsBasicBlockInSoftMax(either::SoftMaxTiling tiling, uint32_t /*size*/) {
  const SoftMaxTiling t = tiling.Get();
  return IsBasicBlock(t.splitM, t.splitK) && IsBasicBlock(t.srcM, t.srcK);
}

void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min) {
  const RowShape matrix(shape);
  TellSizes(PadScratch(matrix.rows, matrix.columns, size), max, min);
}

void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t /*bytes*/,
                   uint32_t /*size*/, either::PadTiling tiling) {
  PadTiling t;
  t.srcHeight = shape.GetDim(0);
  t.srcWidth = shape.GetDim(1);
  t.srcOriWidth = original.GetDim(1);
  tiling.Set(t);
}

void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                           const ge::Shape& /*shape*/, uint32_t /*size*/, uint32_t& max,
                           uint32_t& min) {
  max = min = 0;
}

void UnPadTilingFunc(const ge::Shape& shape, uint32_t /*bytes*/, uint32_t /*size*/,
                     either::UnPadTiling tiling) {
  UnPadTiling t;
  t.srcHeight = shape.GetDim(0);
  t.srcWidth = shape.GetDim(1);
  tiling.Set(t);
}

bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner,
                          int32_t outter, bool /*reuses*/, bool has_indices, TopKMode mode,
                          bool /*takes_largest*/, uint32_t /*size*/, uint32_t& max, uint32_t& min) {
  if (inner <= 0 || outter <= 0 || inner % tilebench::kSortedTogether != 0) {
    LogRefusal(
        "TopK",
        fmt::format("outter is {} and inner {}; both must be positive, and inner a multiple of {}",
                    outter, inner, tilebench::kSortedTogether));
    return false;
  }
  TellSizes(TopKScratch(outter, inner, mode == TopKMode::TOPK_NSMALL, has_indices), max, min);
  return true;
}

bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner,
                    int32_t outter, int32_t k, uint32_t size, bool has_indices, TopKMode mode,
                    bool takes_largest, either::TopkTiling tiling) {
  uint32_t bytes = 0;
  if (size == 0 || !GetTopKMaxMinTmpSize(platform, inner, outter, false, has_indices, mode,
                                         takes_largest, size, bytes, bytes)) {
    return false;
  }
  TopkTiling t;
  t.tmpLocalSize = bytes / size;
  t.allDataSize = inner * outter;
  t.innerDataSize = inner * tilebench::kRecordBytes / size;
  t.sortRepeat = inner / tilebench::kSortedTogether;
  t.kAlignFourBytes = tilebench::RoundUp(k, kBlockBytes / 4);
  t.kAlignTwoBytes = tilebench::RoundUp(k, kBlockBytes / 2);
  tiling.Set(t);
  return true;
}

void GetTransposeMaxMinTmpSize(const ge::Shape& /*shape*/, uint32_t /*size*/, uint32_t /*type*/,
                               uint32_t& max, uint32_t& min) {
  max = min = 0;
}

// A call of any other type is refused, whatever its tiling.
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                            uint32_t /*type*/, either::ConfusionTransposeTiling tiling) {
  GetConfusionTransposeOnlyTilingInfo(shape, bytes, size, tiling);
}

void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t /*bytes*/, uint32_t size,
                                         either::ConfusionTransposeTiling tiling) {
  ConfusionTransposeTiling t;
  t.param0 = kBlockBytes / std::max(size, 1U);
  t.param1 = shape.GetDim(0);
  t.param2 = shape.GetDim(1);
  tiling.Set(t);
}

}  // namespace AscendC
