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
  if (kind == SoftmaxKind::kShifted) {
    return {(kFloatsPerRepeat + 5 * kFloatsPerBlock + pitch) * kFloatBytes, pitch * kFloatBytes};
  }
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

// Halves also keep every row's mean and variance as floats.
RowScratch DeepNormScratch(int64_t rows, int64_t pitch, int64_t size, bool reuses_source) {
  return {LayerNormScratch(pitch, size, reuses_source).row_bytes,
          size == kHalfBytes ? 2 * RoundUp(rows * kFloatBytes, kBlockBytes) : 0};
}

RowScratch BatchNormScratch(int64_t batches, int64_t columns, int64_t size) {
  return DeepNormScratch(columns, batches * kBlockBytes / size, size, false);
}

RowScratch LayerNormGradScratch(int64_t pitch, int64_t size, bool reuses_source) {
  const int64_t of_floats = reuses_source ? 4 : 6;
  return {(size == kHalfBytes ? 9 : of_floats) * pitch * kFloatBytes};
}

// Halves also keep both sums as floats.
RowScratch LayerNormGradBetaScratch(int64_t pitch, int64_t size) {
  const int64_t row = pitch * kFloatBytes;
  return size == kHalfBytes ? RowScratch{2 * row, 2 * row} : RowScratch{row};
}

// Gamma and beta become floats too.
RowScratch NormalizeScratch(int64_t pitch, int64_t gamma_size) {
  const int64_t two_rows = MatrixNormScratch(pitch).row_bytes;
  return {two_rows, gamma_size == kHalfBytes ? two_rows : 0};
}

ScratchUse WelfordUpdateScratch(int64_t count, int64_t size, bool reuses_source) {
  const int of_floats = reuses_source ? 1 : 2;
  const int parts = size == kHalfBytes ? 3 : of_floats;
  return {parts * kRepeatBytes, 0, RoundUp(count * kFloatBytes, kRepeatBytes), parts};
}

// Two copies of the columns, each after a repeat of partial sums.
ScratchUse WelfordFinalizeScratch(int64_t count) {
  return {4 * kRepeatBytes, 0, kRepeatBytes + count * kFloatBytes, 2};
}

// The rows as floats, after the scales.
RowScratch DequantScratch(int64_t pitch, int64_t columns) {
  return {pitch * kFloatBytes, columns * kFloatBytes};
}

int64_t FoldOf(int64_t length) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(length - 1)));
}

int64_t ReductionWorkBytes(VectorOp op, bool along_rows, int64_t rows, int64_t columns,
                           int64_t size) {
  const int64_t row_bytes = columns * size;
  if (!along_rows) return FoldOf(rows) * RoundUp(row_bytes, kBlockBytes);
  if (op == VectorOp::kMul) {
    return std::max(FoldOf(columns) * size, kBlockBytes) + rows * kBlockBytes + kRepeatBytes;
  }
  if (op == VectorOp::kAdd) return row_bytes > kRepeatBytes ? rows * FoldOf(columns) * size : 0;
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

ScratchUse XorSumScratch(int64_t count, bool reuses_source) {
  const int parts = reuses_source ? 2 : 3;
  ScratchUse use = ScratchUse::Fixed(parts * count * kHalfBytes);
  use.advised = parts * kRepeatBytes;
  return use;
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

// Ragged rows go through two buffers, in which each element has a block.
ScratchUse PadScratch(int64_t rows, int64_t columns, int64_t size) {
  if (columns * size % kBlockBytes == 0) return {};
  return {2 * kFractalBytes, 0, RoundUp(rows * columns, kFractalRows) * kBlockBytes, 2};
}

// A padded copy of one batch, or for fractals of them all. The vendor asks for room for zeros too.
ScratchUse TransDataScratch(int64_t n, int64_t c, int64_t d, int64_t hw, bool is_fractal,
                            bool to_blocks) {
  const int64_t batches = is_fractal ? RoundUp(n, kFractalRows) : 1;
  const int64_t channel = d * RoundUp(hw, kFractalRows) * kHalfBytes;
  ScratchUse use = ScratchUse::Fixed(batches * RoundUp(c, kFractalRows) * channel);
  if (!is_fractal) {
    use.advised = use.least + (to_blocks ? channel : kFractalBytes);
  } else if (to_blocks) {
    use.advised = use.least + std::max(c * channel, d * hw * batches * kHalfBytes);
  } else if (n % kFractalRows != 0 || c % kFractalRows != 0) {
    use.advised = 2 * use.least;
  }
  return use;
}

// The source as halves, 32 at a time.
ScratchUse QuantScratch(int64_t count) {
  return {kBlockBytes * kHalfBytes, 2 * kRepeatBytes, count * kHalfBytes};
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
