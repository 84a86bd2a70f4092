#include "tilebench/toolkit/ascendc/library/scratch_rules.h"

#include <algorithm>
#include <bit>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/chip/emulator/shuffle.h"
#include "tilebench/toolkit/ascendc/library/tally.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr int64_t kFloatBytes = 4;
constexpr int64_t kHalfBytes = 2;

}  // namespace

int64_t ScratchUse::Min() const { return RoundUp(std::max(least, advised), kBlockBytes); }
int64_t ScratchUse::Max() const { return std::max(Min(), parts * RoundUp(part, kBlockBytes)); }

ScratchUse RowScratch::For(int64_t rows, int64_t tiled_rows) const {
  if (tiled_rows <= 0) return {.least = row_bytes + extra, .part = rows * row_bytes};
  ScratchUse use = ScratchUse::Fixed(std::min(rows, tiled_rows) * row_bytes);
  use.least += extra;
  use.piece = tiled_rows;
  return use;
}

int64_t RowScratch::RowsIn(int64_t bytes, int64_t rows) const {
  return row_bytes == 0 ? rows : std::clamp<int64_t>((bytes - extra) / row_bytes, 0, rows);
}

// Floats for each row's statistics, and copies of the row, of which halves need more.
RowScratch SoftmaxScratch(SoftmaxKind kind, int64_t pitch, int64_t size) {
  const int64_t widened = size == kHalfBytes ? pitch : 0;
  if (kind == SoftmaxKind::kSimple) return {widened * kFloatBytes, widened > 0 ? kBlockBytes : 0};
  const int64_t floats = kind == SoftmaxKind::kGradient ? kFloatsPerBlock + pitch + 2 * widened
                                                        : kFloatsPerRepeat + widened;
  return {floats * kFloatBytes, kBlockBytes};
}

// The normalisations keep copies of each row as floats, and this one a block for the rows' sums.
RowScratch RmsNormScratch(int64_t pitch, int64_t size) {
  return {(size == kHalfBytes ? 2 : 1) * pitch * kFloatBytes, kBlockBytes};
}

RowScratch LayerNormScratch(int64_t pitch, int64_t size, bool reuses_source) {
  return {(reuses_source && size == kFloatBytes ? 2 : 3) * pitch * kFloatBytes};
}

RowScratch MatrixNormScratch(int64_t pitch) { return {2 * pitch * kFloatBytes}; }

// The rows as floats, after the scales.
RowScratch DequantScratch(int64_t pitch, int64_t columns) {
  return {pitch * kFloatBytes, columns * kFloatBytes};
}

int64_t FoldOf(int64_t length) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(length - 1)));
}

int64_t ReductionWorkBytes(bool adds, bool along_rows, int64_t rows, int64_t columns,
                           int64_t size) {
  const int64_t row_bytes = columns * size;
  if (!along_rows) return FoldOf(rows) * RoundUp(row_bytes, kBlockBytes);
  if (adds) return row_bytes > kRepeatBytes ? rows * FoldOf(columns) * size : 0;
  if (row_bytes <= kBlockBytes) return 0;
  return rows * (row_bytes < kRepeatBytes ? kBlockBytes : kRepeatBytes);
}

// A row in the wider type; or a sum for each repeat of a row, if there are several.
ScratchUse RowSumScratch(int64_t columns, int64_t size, int64_t sum_size) {
  if (sum_size != size) {
    return ScratchUse::Fixed(RoundUp(columns, kBlockBytes / size) * sum_size + kBlockBytes);
  }
  const int64_t repeats = CeilDiv(columns * size, kRepeatBytes);
  return ScratchUse::Fixed(repeats > 1 ? repeats * size : 0);
}

// Halves are added as floats. Rows are transposed 16 at a time.
ScratchUse CumulativeSumScratch(int64_t rows, int64_t columns, int64_t size, bool is_last_axis) {
  const bool is_half = size == kHalfBytes;
  if (!is_last_axis) return ScratchUse::Fixed(is_half ? rows * columns * kFloatBytes : 0);
  return RowScratch{kFractalRows * columns * (is_half ? 6 : 8)}.For(CeilDiv(rows, kFractalRows));
}

// A column becomes a block for each row, and ragged rows are built apart and then packed. Bytes are
// broadcast as halves, between two casts.
ScratchUse BroadcastScratch(int axis, int64_t rows, int64_t columns, int64_t source_count,
                            int64_t size) {
  const int64_t count = rows * columns;
  if (size == 1) return ScratchUse::Fixed((source_count + count) * kHalfBytes);
  if (source_count == 1 || source_count == count) return {};
  if (axis == 0) return ScratchUse::Fixed(kBlockBytes);
  const int64_t row_bytes = columns * size;
  const int64_t per_row =
      kBlockBytes + (row_bytes % kBlockBytes != 0 ? RoundUp(row_bytes, kBlockBytes) : 0);
  return {.least = kBlockBytes / size * per_row, .part = rows * kBlockBytes};
}

ScratchUse AntiQuantScratch(int64_t count, bool gives_bfloat16, bool is_per_tensor) {
  constexpr int64_t kLeast = 1024;
  if (!gives_bfloat16) return {};
  return {.least = kLeast, .part = is_per_tensor ? count * kFloatBytes : kLeast};
}

ScratchUse MaskedFillScratch(int64_t count, int64_t mask_copy) {
  constexpr int64_t kLeast = 1024;
  return {.least = kLeast + mask_copy, .part = mask_copy + count * kHalfBytes};
}

// Bits need a repeat of zeros. Bytes become halves, and for floats then floats.
ScratchUse DropOutScratch(int64_t count, int64_t size, bool has_bits) {
  const int64_t least = has_bits ? kRepeatBytes : (size == kHalfBytes ? 2 : 6) * kBlockBytes;
  return {least, 2 * kRepeatBytes, has_bits ? kRepeatBytes : count * kHalfBytes};
}

// The records of every row, or two sets of one row's; and the indices, if it must make them.
ScratchUse TopKScratch(int64_t rows, int64_t pitch, bool is_small, bool has_indices) {
  const int64_t index_bytes = has_indices ? 0 : sizeof(int32_t);
  return ScratchUse::Fixed(is_small ? (kRecordBytes + index_bytes) * pitch * rows
                                    : (2 * kRecordBytes + index_bytes) * pitch);
}

}  // namespace tilebench::ascendc::detail
