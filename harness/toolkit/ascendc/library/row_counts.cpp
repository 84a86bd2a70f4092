#include "tilebench/toolkit/ascendc/library/row_counts.h"

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/library/library_call.h"

namespace tilebench::ascendc::detail {
namespace {

using enum Basic;

// A guess for a library that works in registers: each row is folded into one, which is reduced.
void CountRegisterReduction(Tally& tally, Basic kind, int64_t rows, const RowForm& form) {
  tally.Batch(kBinary, form.columns, rows);
  tally.Chain(kind, rows * kFloatsPerRepeat);
}

// Folds each row into one repeat: stripe by stripe, or row by row if that takes fewer calls.
void CountFolding(Tally& tally, int64_t rows, int64_t stripes) {
  const int64_t stripe = rows * kFloatsPerRepeat;
  tally.Chain(kBinary, stripe);
  if (rows > stripes) return tally.Chain(kBinary, stripe, stripes - 2);
  tally.Batch(kBinary, (stripes - 2) * kFloatsPerRepeat, rows);
}

// Each row's kMax or kSum, spread over a block. `by_blocks` lets long rows shrink by blocks first.
void CountStatistic(Tally& tally, Basic kind, int64_t rows, const RowForm& form, bool by_blocks) {
  if (!WorksInUb()) return CountRegisterReduction(tally, kind, rows, form);
  const Basic of_blocks = kind == kSum ? kBlockSum : kMax;
  const int64_t stripes = form.columns / kFloatsPerRepeat;
  const int64_t stripe = rows * kFloatsPerRepeat;
  if (by_blocks && stripes >= kFloatsPerBlock) {
    tally.Batch(of_blocks, kFloatsPerBlock * kFloatsPerRepeat, rows);
    tally.Batch(kBinary, (stripes - kFloatsPerBlock) * kFloatsPerRepeat, rows);
  } else if (stripes >= 2) {
    CountFolding(tally, rows, stripes);
  } else if (stripes == 1 && !form.is_basic_block) {
    tally.Chain(kMove, stripe);
  }
  if (stripes > 0 && form.columns % kFloatsPerRepeat != 0) tally.Chain(kBinary, stripe);
  if (stripes == 0 || rows == 1) {
    tally.Chain(kind, stripe);
  } else {
    tally.Chain(of_blocks, stripe);
    tally.Chain(of_blocks, rows * kFloatsPerBlock);
  }
  tally.Chain(kMove, rows * kFloatsPerBlock, form.is_basic_block ? 1 : 2);
}

struct Calls {
  int64_t length;
  int64_t count;
};

// How a softmax goes over the matrix with a statistic for each row.
Calls CallsWithStatistic(int64_t rows, const RowForm& form) {
  constexpr int64_t kLeastColumnsByRow = 192;
  if (form.is_basic_block) return {rows * kFloatsPerRepeat, CeilDiv(form.pitch, kFloatsPerRepeat)};
  if (form.pitch >= kLeastColumnsByRow) return {form.pitch, rows};
  return {rows * kFloatsPerBlock, CeilDiv(form.pitch, kFloatsPerBlock)};
}

void CountWithStatistic(Tally& tally, Basic kind, int64_t rows, const RowForm& form) {
  const Calls calls = CallsWithStatistic(rows, form);
  tally.Batch(kind, calls.length, calls.count);
}

// The maxima, the exponentials and their sums.
void CountExponentials(Tally& tally, int64_t rows, const RowForm& form, bool by_blocks) {
  tally.Convert(form.dtype, rows * form.pitch);
  CountStatistic(tally, kMax, rows, form, by_blocks);
  tally.Convert(form.statistics, rows * 2 * kFloatsPerBlock);
  CountWithStatistic(tally, kBinary, rows, form);
  tally.Chain(kMath, rows * form.pitch);
  CountStatistic(tally, kSum, rows, form, by_blocks);
  tally.Convert(form.statistics, rows * 2 * kFloatsPerBlock);
}

// The mean of each row, as both LayerNorms find it.
void CountMeans(Tally& tally, int64_t rows, const RowForm& form) {
  if (!WorksInUb()) return CountRegisterReduction(tally, kSum, rows, form);
  tally.Chain(kUnary, rows * form.pitch);
  const int64_t stripes = form.pitch / kFloatsPerRepeat;
  if (stripes > 0) {
    tally.Chain(kBinary, (stripes - 1) * kFloatsPerRepeat, rows);
    tally.Chain(kBinary, form.pitch % kFloatsPerRepeat, rows);
  }
  tally.Batch(kSum, rows * kFloatsPerRepeat, 2);
}

// The sum of each row, as RmsNorm, DeepNorm and LayerNormGrad find it.
void CountRowSums(Tally& tally, int64_t rows, const RowForm& form) {
  if (!WorksInUb()) return CountRegisterReduction(tally, kSum, rows, form);
  if (form.is_basic_block) {
    tally.Chain(kBinary, rows * kFloatsPerRepeat, form.pitch / kFloatsPerRepeat - 1);
    return tally.Chain(kSum, rows * kFloatsPerRepeat);
  }
  for (int64_t left = form.columns; left > 1; left = CeilDiv(left, kFloatsPerRepeat)) {
    tally.Chain(kSum, left, rows);
  }
}

// In UB, even floats are copied to the scratch and back.
void CountTransfer(Tally& tally, int64_t rows, const RowForm& form) {
  if (WorksInUb() && form.dtype == DType::kFloat32) tally.Chain(kMove, rows * form.pitch);
  tally.Convert(form.dtype, rows * form.pitch);
}

}  // namespace

void CountSoftmax(Tally& tally, int64_t rows, const RowForm& form, bool takes_logarithm) {
  CountExponentials(tally, rows, form, !form.is_basic_block);
  CountWithStatistic(tally, kDivide, rows, form);
  if (takes_logarithm) {
    const Calls calls = CallsWithStatistic(rows, form);
    tally.Chain(kMath, calls.length, calls.count);
    tally.Chain(kUnary, calls.length, calls.count);
  }
  tally.Convert(form.dtype, rows * form.pitch);
}

void CountSimpleSoftmax(Tally& tally, int64_t rows, const RowForm& form) {
  tally.Convert(form.dtype, rows * form.pitch);
  tally.Convert(form.statistics, rows * 2 * kFloatsPerBlock);
  CountWithStatistic(tally, kBinary, rows, form);
  tally.Chain(kMath, rows * form.pitch);
  tally.Convert(form.statistics, rows * 2 * kFloatsPerBlock);
  CountWithStatistic(tally, kDivide, rows, form);
  tally.Convert(form.dtype, rows * form.pitch);
}

void CountFlashSoftmax(Tally& tally, int64_t rows, const RowForm& form, bool updates) {
  CountExponentials(tally, rows, form, true);
  tally.Convert(form.dtype, rows * form.pitch);
  if (!updates) return;
  // The new maxima, the factor, and the rescaled sums.
  const int64_t blocks = rows * kFloatsPerBlock;
  tally.Chain(kMove, blocks);
  tally.Chain(kMath, blocks);
  tally.Chain(kBinary, blocks, 4);
  tally.Convert(form.dtype, 2 * blocks);
  tally.Convert(form.statistics, 2 * blocks);
  tally.Convert(form.statistics, 2 * blocks);
}

void CountShiftedSoftmax(Tally& tally, int64_t rows, const RowForm& form, bool updates) {
  const int64_t blocks = rows * kFloatsPerBlock;
  // The means of the eighths and of the row, and then each row's shift by itself.
  CountStatistic(tally, kSum, rows, form, true);
  tally.Chain(kUnary, blocks, 3);
  tally.Chain(kMove, kFloatsPerRepeat, rows);
  tally.Chain(kMove, form.pitch, rows);
  tally.Chain(kBinary, form.pitch, rows);
  tally.Chain(kBinary, blocks, updates ? 9 : 5);
  CountFlashSoftmax(tally, rows, form, updates);
}

void CountSoftmaxGradient(Tally& tally, int64_t rows, const RowForm& form, bool sums_only) {
  const int64_t all = rows * form.pitch;
  const int64_t blocks = rows * kFloatsPerBlock;
  tally.Convert(form.dtype, all);
  tally.Convert(form.dtype, all);
  tally.Chain(kBinary, all);
  if (WorksInUb()) {
    const int64_t stripes = CeilDiv(form.columns, kFloatsPerRepeat);
    tally.Chain(kBlockSum, rows * kFloatsPerRepeat, stripes);
    tally.Chain(kMove, blocks);
    tally.Chain(kBinary, blocks, stripes - 1);
    tally.Chain(kBlockSum, blocks);
    // Brcb spreads eight sums at a time, and the scalar unit the rest.
    const int64_t rest = rows % kFloatsPerBlock;
    tally.Chain(kMove, (rows - rest) * kFloatsPerBlock);
    if (rest > 0) tally.Wait();
    tally.Read(rest);
    tally.Batch(kFill, kFloatsPerBlock, rest);
  } else {
    CountRegisterReduction(tally, kSum, rows, form);
  }
  if (sums_only) return tally.Convert(form.dtype, blocks);
  tally.Chain(kMove, all);
  tally.Chain(kBinary, all, 2);
  tally.Convert(form.dtype, all);
}

void CountRmsNorm(Tally& tally, int64_t rows, const RowForm& form) {
  const int64_t all = rows * form.pitch;
  const int64_t stripes = form.pitch / kFloatsPerRepeat;
  const int64_t stripe = rows * kFloatsPerRepeat;
  tally.Convert(form.dtype, all);
  tally.Chain(kBinary, all);
  CountRowSums(tally, rows, form);
  tally.Chain(kUnary, rows, 3);
  tally.Chain(kMath, rows, 2);
  if (form.is_basic_block && rows > kFloatsPerBlock && rows > stripes) {
    tally.Chain(kMove, rows * kFloatsPerBlock);
    tally.Batch(kUnary, stripe, stripes);
    tally.Chain(kBinary, all);
  } else {
    tally.Wait();
    tally.Read(rows);
    tally.Batch(kUnary, form.pitch, rows);
  }
  tally.Convert(form.dtype, form.pitch);
  if (stripes >= rows) {
    tally.Batch(kBinary, form.pitch, rows);
  } else {
    tally.Batch(kBinary, stripe, CeilDiv(form.pitch, kFloatsPerRepeat));
  }
  tally.Convert(form.dtype, all);
}

void CountLayerNorm(Tally& tally, int64_t rows, const RowForm& form) {
  if (!WorksInUb()) return CountMatrixNorm(tally, rows, form, 2);
  const int64_t all = rows * form.pitch;
  // A statistic is spread over its row by a Select.
  const auto spread = [&] {
    tally.Chain(kUnary, form.pitch / 2);
    tally.Chain(kBinary, form.pitch, rows);
  };
  tally.Convert(form.dtype, all);
  CountMeans(tally, rows, form);
  spread();
  tally.Chain(kBinary, all, 2);
  CountMeans(tally, rows, form);
  spread();
  tally.Chain(kUnary, all);
  tally.Chain(kMath, all);
  tally.Chain(kFill, kFloatsPerBlock);
  tally.Chain(kDivide, all);
  tally.Chain(kBinary, all);
  for (int weight = 0; weight < 2; ++weight) {
    tally.Convert(form.dtype, form.pitch);
    tally.Batch(kBinary, form.pitch, rows);
  }
  tally.Convert(form.dtype, all);
}

void CountMatrixNorm(Tally& tally, int64_t rows, const RowForm& form, int weights) {
  const int64_t all = rows * form.pitch;
  CountTransfer(tally, rows, form);
  CountMeans(tally, rows, form);
  tally.Wait();
  CountTransfer(tally, rows, form);
  tally.Read(rows);
  tally.Batch(kUnary, form.columns, rows);
  tally.Chain(kBinary, all);
  CountMeans(tally, rows, form);
  CountNormalize(tally, rows, form, weights);
}

void CountNormalize(Tally& tally, int64_t rows, const RowForm& form, int weights) {
  const int64_t all = rows * form.pitch;
  for (const Basic kind : {kUnary, kFill, kMath, kDivide}) tally.Chain(kind, rows);
  CountTransfer(tally, rows, form);
  tally.Wait();
  for (int statistic = 0; statistic < 2; ++statistic) {
    tally.Read(rows);
    if (WorksInUb()) tally.Batch(kFill, form.columns, rows);
    tally.Chain(kBinary, all);
  }
  tally.Chain(kBinary, form.columns, weights * rows);
  CountTransfer(tally, rows, form);
}

void CountDeepNorm(Tally& tally, int64_t rows, const RowForm& form) {
  const int64_t all = rows * form.pitch;
  // The scalar unit hands each row its statistic.
  const auto by_row = [&] {
    tally.Wait();
    tally.Read(rows);
    tally.Batch(kUnary, form.pitch, rows);
  };
  tally.Convert(form.dtype, all);
  tally.Convert(form.dtype, all);
  for (int moment = 0; moment < 2; ++moment) {
    moment == 0 ? tally.Chain(kUnary, all) : by_row();
    tally.Chain(kBinary, all);
    tally.Chain(kUnary, all);
    CountRowSums(tally, rows, form);
    tally.Chain(kSum, kFloatsPerRepeat, form.is_basic_block ? 1 : rows);
  }
  for (const Basic kind : {kUnary, kFill, kMath, kDivide}) tally.Chain(kind, rows);
  by_row();
  for (int weight = 0; weight < 2; ++weight) {
    tally.Convert(form.dtype, form.pitch);
    tally.Batch(kBinary, form.pitch, rows);
  }
  tally.Convert(form.dtype, all);
}

void CountLayerNormGrad(Tally& tally, int64_t rows, const RowForm& form) {
  const int64_t all = rows * form.pitch;
  for (const int64_t length : {all, form.pitch, all, rows, rows}) tally.Convert(form.dtype, length);
  tally.Batch(kBinary, form.pitch, rows);
  // Five statistics are spread over the rows: by Brcb in eights, and by the scalar unit the rest.
  const int64_t rest = rows % kFloatsPerBlock;
  for (int statistic = 0; statistic < 5 && WorksInUb(); ++statistic) {
    tally.Chain(kMove, (rows - rest) * kFloatsPerBlock, form.pitch / kFloatsPerBlock);
    if (rest > 0) tally.Wait();
    tally.Read(rest);
    tally.Batch(kFill, form.pitch, rest);
  }
  for (int sum = 0; sum < 3; ++sum) CountRowSums(tally, rows, form);
  tally.Chain(kUnary, rows, 5);
  tally.Chain(kBinary, rows, 4);
  for (const Basic kind : {kFill, kMath, kDivide}) tally.Chain(kind, rows, 2);
  tally.Chain(kUnary, all, 3);
  tally.Chain(kBinary, all, 8);
  tally.Convert(form.dtype, 2 * all);
}

void CountLayerNormGradBeta(Tally& tally, int64_t rows, const RowForm& form) {
  for (int source = 0; source < 2; ++source) tally.Convert(form.dtype, rows * form.pitch);
  tally.Chain(kBinary, rows * form.pitch);
  tally.Chain(kBinary, form.columns, 2 * rows);
  for (int result = 0; result < 2; ++result) tally.Convert(form.dtype, form.columns);
}

void CountWelfordFinalize(Tally& tally, int64_t columns, bool is_weighted) {
  const RowForm form{DType::kFloat32, columns, columns};
  tally.Chain(kUnary, columns, is_weighted ? 4 : 1);
  CountMeans(tally, 1, form);
  tally.Chain(kBinary, columns, 4);
  CountMeans(tally, 1, form);
  tally.Chain(kSum, kFloatsPerRepeat, 2);
  tally.Chain(kUnary, 1, 6);
}

}  // namespace tilebench::ascendc::detail
