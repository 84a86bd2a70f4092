// The tilers of the normalisations.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/host/tilers/common.h"
#include "tiling/row_tilers.h"

namespace AscendC {
namespace {

using namespace tilebench::ascendc::detail;  // NOLINT(google-build-using-namespace)
using namespace tilebench::host;             // NOLINT(google-build-using-namespace)
using tilebench::kBlockBytes;

// Of {B, S, H, ...}.
RowShape BatchOfRows(const ge::Shape& shape) {
  return {shape.GetDim(0) * shape.GetDim(1), shape.GetDim(2)};
}

int64_t PaddedColumns(const ge::Shape& shape, uint32_t size) {
  return tilebench::RoundUp(RowShape(shape).columns, kBlockBytes / std::max(size, 1U));
}

template <typename Tiling>
Tiling WithBatchShape(const ge::Shape& shape, int64_t original_columns) {
  Tiling t;
  t.bLength = shape.GetDim(0);
  t.sLength = shape.GetDim(1);
  t.hLength = shape.GetDim(2);
  t.originalHLength = original_columns > 0 ? original_columns : t.hLength;
  return t;
}

// The fields that the tilings of LayerNorm and its kin share.
template <typename Tiling>
void SetPieces(Tiling& t, const RowShape& matrix, const Pieces& pieces) {
  t.inputXSize = matrix.rows * matrix.columns;
  t.meanVarSize = matrix.rows;
  t.oneTmpSize = t.inputRoundSize = pieces.rows * matrix.columns;
  t.meanVarRoundSize = pieces.rows;
  t.loopRound = pieces.rounds;
  t.meanVarTailSize = pieces.tail;
  t.inputTailSize = pieces.tail * matrix.columns;
  t.meanVarTailPos = t.meanVarSize - t.meanVarTailSize;
  t.inputTailPos = t.inputXSize - t.inputTailSize;
}

// Each row is a group of padded planes.
RowShape GroupsOf(const ge::Shape& shape, uint32_t size, uint32_t groups) {
  const int64_t plane = PaddedColumns(ge::Shape({shape.GetDim(2) * shape.GetDim(3)}), size);
  return {shape.GetDim(0) * groups, shape.GetDim(1) / std::max(groups, 1U) * plane};
}

float ReciprocalOf(uint32_t count) { return 1.0F / static_cast<float>(count); }

bool AcceptsBatch(const char* tiler, const ge::Shape& shape, bool is_basic_block) {
  const RowShape matrix = BatchOfRows(shape);
  if (shape.GetDimNum() < 3 || CountOf(shape) == 0) {
    LogRefusal(tiler, "the shape must be {B, S, H}, all positive");
    return false;
  }
  if (!is_basic_block || IsBasicBlock(matrix.rows, matrix.columns)) return true;
  LogRefusal(tiler, fmt::format("{} x {} is no basic block", matrix.rows, matrix.columns));
  return false;
}

}  // namespace

bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min,
                             bool is_basic_block) {
  if (!AcceptsBatch(__func__, shape, is_basic_block)) return false;
  const RowShape matrix = BatchOfRows(shape);
  TellSizes(RmsNormScratch(matrix.columns, size), matrix.rows, max, min);
  return true;
}

bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                          uint32_t size, either::RmsNormTiling tiling, bool is_basic_block) {
  if (!AcceptsBatch(__func__, shape, is_basic_block)) return false;
  const RowShape matrix = BatchOfRows(shape);
  const Pieces pieces(__func__, RmsNormScratch(matrix.columns, size), bytes, matrix.rows,
                      is_basic_block ? kBasicRows : 1);
  auto t = WithBatchShape<RmsNormTiling>(shape, original.GetDim(2));
  t.reciprocalOfHLength = ReciprocalOf(t.originalHLength);
  t.mainBsLength = pieces.rows;
  t.mainBsLengthAlign = tilebench::RoundUp(pieces.rows, kBlockBytes / sizeof(float));
  t.mainBshLength = pieces.rows * t.hLength;
  t.loopRound = pieces.rounds;
  t.inputTailPos = t.loopRound * t.mainBshLength;
  t.tailBsLength = pieces.tail;
  t.tailBshLength = pieces.tail * t.hLength;
  tiling.Set(t);
  return pieces.rows > 0;
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                               uint32_t& min) {
  const RowShape matrix = BatchOfRows(shape);
  TellSizes(LayerNormScratch(matrix.columns, size, reuses), matrix.rows, max, min);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses,
                              either::LayerNormTiling tiling) {
  const RowShape matrix = BatchOfRows(shape);
  auto t = WithBatchShape<LayerNormTiling>(shape, shape.GetDim(3));
  SetPieces(t, matrix,
            {__func__, LayerNormScratch(matrix.columns, size, reuses), bytes, matrix.rows});
  t.bshCurLength = t.inputRoundSize;
  t.bsCurLength = t.meanVarRoundSize;
  t.lastDimValueBack = ReciprocalOf(t.originalHLength);
  tiling.Set(t);
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuses*/,
                               bool /*gives_rstd*/, bool /*is_only_output*/, uint32_t& max,
                               uint32_t& min) {
  TellSizes(MatrixNormScratch(PaddedColumns(shape, size)), RowShape(shape).rows, max, min);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                              bool /*reuses*/, bool /*gives_rstd*/,
                              either::LayerNormSeparateTiling tiling) {
  const RowShape matrix(RowShape(shape).rows, PaddedColumns(shape, size));
  LayerNormSeparateTiling t;
  t.aLength = matrix.rows;
  t.rLength = RowShape(shape).columns;
  SetPieces(t, matrix, {__func__, MatrixNormScratch(matrix.columns), bytes, matrix.rows});
  t.arCurLength = t.inputRoundSize;
  t.aCurLength = t.meanVarRoundSize;
  t.rValueBack = ReciprocalOf(t.rLength);
  tiling.Set(t);
}

void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gamma_size, uint32_t size,
                               bool /*reuses*/, bool /*gives_rstd*/, bool /*is_only_output*/,
                               uint32_t& max, uint32_t& min) {
  TellSizes(NormalizeScratch(PaddedColumns(shape, size), gamma_size), RowShape(shape).rows, max,
            min);
}

bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                              bool is_basic_block, uint32_t& max, uint32_t& min) {
  if (!AcceptsBatch(__func__, shape, is_basic_block)) return false;
  const RowShape matrix = BatchOfRows(shape);
  TellSizes(DeepNormScratch(matrix.rows, matrix.columns, size, reuses), matrix.rows, max, min);
  return true;
}

bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                           uint32_t size, bool reuses, bool is_basic_block,
                           either::DeepNormTiling tiling) {
  if (!AcceptsBatch(__func__, shape, is_basic_block)) return false;
  const RowShape matrix = BatchOfRows(shape);
  const Pieces pieces(__func__, DeepNormScratch(matrix.rows, matrix.columns, size, reuses), bytes,
                      matrix.rows, is_basic_block ? kBasicRows : 1);
  auto t = WithBatchShape<DeepNormTiling>(shape, original.GetDim(2));
  SetPieces(t, matrix, pieces);
  t.bshCurLength = t.inputRoundSize;
  t.bsCurLength = t.meanVarRoundSize;
  t.lastDimValueBack = ReciprocalOf(t.originalHLength);
  tiling.Set(t);
  return pieces.rows > 0;
}

bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original, uint32_t size,
                               bool /*reuses*/, uint32_t& max, uint32_t& min,
                               bool /*is_basic_block*/) {
  if (!AcceptsBatch(__func__, shape, false)) return false;
  const int64_t columns = shape.GetDim(1) * shape.GetDim(2);
  if (size == 0 || columns * size % kBlockBytes != 0) {
    LogRefusal(__func__, "S * H must fill whole blocks");
    return false;
  }
  TellSizes(BatchNormScratch(original.GetDim(0), columns, size), columns * size / kBlockBytes, max,
            min);
  return true;
}

bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                              uint32_t size, bool reuses, either::BatchNormTiling tiling,
                              bool is_basic_block) {
  uint32_t unused = 0;
  if (!GetBatchNormMaxMinTmpSize(shape, original, size, reuses, unused, unused, is_basic_block)) {
    return false;
  }
  BatchNormTiling t;
  t.originalBLength = original.GetDim(0);
  t.meanVarSize = shape.GetDim(1) * shape.GetDim(2);
  const uint32_t per_block = kBlockBytes / size;
  const Pieces pieces(__func__, BatchNormScratch(t.originalBLength, t.meanVarSize, size), bytes,
                      t.meanVarSize / per_block);
  t.shCurLength = pieces.rows * per_block;
  t.oneTmpSize = t.bshCurLength = t.shCurLength * t.originalBLength;
  t.loopRound = pieces.rounds;
  t.meanVarTailSize = pieces.tail * per_block;
  t.firstDimValueBack = ReciprocalOf(t.originalBLength);
  tiling.Set(t);
  return pieces.rows > 0;
}

void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t groups,
                               uint32_t& max, uint32_t& min) {
  const RowShape matrix = GroupsOf(shape, size, groups);
  TellSizes(DeepNormScratch(matrix.rows, matrix.columns, size, reuses), matrix.rows, max, min);
}

void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses,
                              uint32_t groups, either::GroupNormTiling tiling) {
  const RowShape matrix = GroupsOf(shape, size, groups);
  GroupNormTiling t;
  t.n = shape.GetDim(0);
  t.c = shape.GetDim(1);
  t.hw = shape.GetDim(2) * shape.GetDim(3);
  t.g = groups;
  t.d = t.c / std::max(groups, 1U);
  t.dhwAlignSize = matrix.columns;
  t.hwAlignSize = t.dhwAlignSize / std::max(t.d, 1U);
  SetPieces(
      t, matrix,
      {__func__, DeepNormScratch(matrix.rows, matrix.columns, size, reuses), bytes, matrix.rows});
  t.bshCurLength = t.inputRoundSize;
  t.bsCurLength = t.meanVarRoundSize;
  t.factor = ReciprocalOf(t.d * t.hw);
  tiling.Set(t);
}

void GetLayerNormGradMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                   uint32_t& max, uint32_t& min) {
  const RowShape matrix = BatchOfRows(shape);
  TellSizes(LayerNormGradScratch(matrix.columns, size, reuses), matrix.rows, max, min);
}

void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                                  bool reuses, either::LayerNormGradTiling tiling) {
  const RowShape matrix = BatchOfRows(shape);
  const Pieces pieces(__func__, LayerNormGradScratch(matrix.columns, size, reuses), bytes,
                      matrix.rows);
  auto t = WithBatchShape<LayerNormGradTiling>(shape, shape.GetDim(3));
  t.stackBufferSize = bytes;
  t.nohCalSize = pieces.rows;
  t.oneCalSize = pieces.rows * t.hLength;
  t.loopNum = pieces.rounds;
  t.nohTailSize = pieces.tail;
  t.tailSize = pieces.tail * t.hLength;
  t.lastDimValueBack = std::bit_cast<uint32_t>(ReciprocalOf(t.originalHLength));
  t.lastDimValueBackMulTwo = std::bit_cast<uint32_t>(2 * ReciprocalOf(t.originalHLength));
  tiling.Set(t);
}

void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuses*/,
                                       uint32_t& max, uint32_t& min) {
  const RowShape matrix = BatchOfRows(shape);
  TellSizes(LayerNormGradBetaScratch(matrix.columns, size), matrix.rows, max, min);
}

void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                                      bool /*reuses*/, either::LayerNormGradBetaTiling tiling) {
  const RowShape matrix = BatchOfRows(shape);
  const Pieces pieces(__func__, LayerNormGradBetaScratch(matrix.columns, size), bytes, matrix.rows);
  auto t = WithBatchShape<LayerNormGradBetaTiling>(shape, shape.GetDim(3));
  t.stackBufferSize = bytes / sizeof(float);
  t.bsLength = matrix.rows;
  t.bshLength = t.bsLength * t.hLength;
  t.bsCurLength = pieces.rows;
  t.oneCalSize = t.bshCurLength = pieces.rows * t.hLength;
  t.loopRound = pieces.rounds;
  t.bsTailSize = pieces.tail;
  t.inputTailSize = pieces.tail * t.hLength;
  t.inputTailPos = t.bshLength - t.inputTailSize;
  tiling.Set(t);
}

}  // namespace AscendC
