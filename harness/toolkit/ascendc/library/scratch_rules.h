#pragma once

#include <cstdint>
#include <string_view>

#include "tilebench/chip/emulator/vector.h"

// How much scratch each high-level call needs. A call is checked against these, and the host's
// Get...TmpSize functions and tilers answer from them. Sizes are in bytes, and `size` is an
// element's.
namespace tilebench::ascendc::detail {

struct ScratchUse {
  int64_t least = 0;    // with less, the sequence fails
  int64_t advised = 0;  // the minimum that the vendor's tiling function names, if that is more
  int64_t part = 0;     // what each intermediate result takes if there is room
  int parts = 1;
  bool spreads = false;  // the parts begin at even steps through the whole scratch
  bool adapts = true;    // otherwise it takes `least`, and never looks at the scratch's size
  int64_t piece = 0;     // the rows that a tiling has it take at a time, if one does

  static ScratchUse Fixed(int64_t bytes) {
    return {.least = bytes, .part = bytes, .adapts = false};
  }
  // In whole blocks: the least that draws no finding, and the least that needs no pieces.
  [[nodiscard]] int64_t Min() const;
  [[nodiscard]] int64_t Max() const;
};

// For a call that takes as many rows at a time as its scratch holds.
struct RowScratch {
  int64_t row_bytes = 0;
  int64_t extra = 0;  // besides the rows

  // A tiling may fix the rows at a time, as `tiled_rows`.
  [[nodiscard]] ScratchUse For(int64_t rows, int64_t tiled_rows = 0) const;
  // How many of `rows` a tiling may take at a time.
  [[nodiscard]] int64_t RowsIn(int64_t bytes, int64_t rows) const;
};

// Of an elementwise call, whose rows are in math_rules.cpp. `option` is as for MathRulesOf.
ScratchUse MathScratch(std::string_view call, bool option, int64_t size, int64_t count);

// `pitch` is a row's length with its padding, in elements.
enum class SoftmaxKind : uint8_t { kPlain, kSimple, kGradient, kShifted };
RowScratch SoftmaxScratch(SoftmaxKind kind, int64_t pitch, int64_t size);
RowScratch RmsNormScratch(int64_t pitch, int64_t size);
RowScratch LayerNormScratch(int64_t pitch, int64_t size, bool reuses_source);
RowScratch MatrixNormScratch(int64_t pitch);
// Its "rows" are blocks of columns.
RowScratch BatchNormScratch(int64_t batches, int64_t columns, int64_t size);
// Also of GroupNorm, whose rows are its groups.
RowScratch DeepNormScratch(int64_t rows, int64_t pitch, int64_t size, bool reuses_source);
RowScratch LayerNormGradScratch(int64_t pitch, int64_t size, bool reuses_source);
RowScratch LayerNormGradBetaScratch(int64_t pitch, int64_t size);
RowScratch NormalizeScratch(int64_t pitch, int64_t gamma_size);
ScratchUse WelfordUpdateScratch(int64_t count, int64_t size, bool reuses_source);
ScratchUse WelfordFinalizeScratch(int64_t count);
RowScratch DequantScratch(int64_t pitch, int64_t columns);

// The work area of a reduction by pattern, which is the scratch or else the source itself.
int64_t ReductionWorkBytes(VectorOp op, bool along_rows, int64_t rows, int64_t columns,
                           int64_t size);
// The greatest power of two below `length`: where the vendor's sequences first fold it.
int64_t FoldOf(int64_t length);
// Of Sum and Mean, which add in elements of `sum_size`.
ScratchUse RowSumScratch(int64_t columns, int64_t size, int64_t sum_size);
ScratchUse XorSumScratch(int64_t count, bool reuses_source);
ScratchUse CumulativeSumScratch(int64_t rows, int64_t columns, int64_t size, bool is_last_axis);

ScratchUse BroadcastScratch(int axis, int64_t rows, int64_t columns, int64_t source_count,
                            int64_t size);
ScratchUse PadScratch(int64_t rows, int64_t columns, int64_t size);
// Of NCDHW, to or from a format in blocks.
ScratchUse TransDataScratch(int64_t n, int64_t c, int64_t d, int64_t hw, bool is_fractal,
                            bool to_blocks);
ScratchUse QuantScratch(int64_t count);
ScratchUse AntiQuantScratch(int64_t count, bool gives_bfloat16, bool is_per_tensor);
// `mask_copy` is the bytes of a padded mask that may not be packed in place.
ScratchUse MaskedFillScratch(int64_t count, int64_t mask_copy);
ScratchUse DropOutScratch(int64_t count, int64_t size, bool has_bits);
ScratchUse TopKScratch(int64_t rows, int64_t pitch, bool is_small, bool has_indices);

// The shape that isBasicBlock promises.
constexpr int64_t kBasicRows = 8;
constexpr int64_t kBasicColumns = 64;
constexpr int64_t kTooManyColumns = 2048;
constexpr bool IsBasicBlock(int64_t rows, int64_t columns) {
  return rows % kBasicRows == 0 && columns % kBasicColumns == 0 && columns < kTooManyColumns;
}

}  // namespace tilebench::ascendc::detail
