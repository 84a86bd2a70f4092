#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/library/tally.h"

// The basic instructions of the softmaxes and normalisations, for one piece of `rows` rows. They
// are counted in the vendor's library for Atlas A2, which picks its loops by the shape.
namespace tilebench::ascendc::detail {

struct RowForm {
  DType dtype;
  int64_t columns;  // that count
  int64_t pitch;
  bool is_basic_block = false;
  DType statistics = DType::kFloat32;  // of the maxima and sums that a softmax is given or returns
};

void CountSoftmax(Tally& tally, int64_t rows, const RowForm& form, bool takes_logarithm);
void CountSimpleSoftmax(Tally& tally, int64_t rows, const RowForm& form);
void CountFlashSoftmax(Tally& tally, int64_t rows, const RowForm& form, bool updates);
void CountShiftedSoftmax(Tally& tally, int64_t rows, const RowForm& form, bool updates);
void CountSoftmaxGradient(Tally& tally, int64_t rows, const RowForm& form, bool sums_only);

void CountRmsNorm(Tally& tally, int64_t rows, const RowForm& form);
// Of [B, S, H].
void CountLayerNorm(Tally& tally, int64_t rows, const RowForm& form);
// Of [A, R], with none, one or both of gamma and beta.
void CountMatrixNorm(Tally& tally, int64_t rows, const RowForm& form, int weights);
void CountNormalize(Tally& tally, int64_t rows, const RowForm& form, int weights);
void CountDeepNorm(Tally& tally, int64_t rows, const RowForm& form);
void CountLayerNormGrad(Tally& tally, int64_t rows, const RowForm& form);
void CountLayerNormGradBeta(Tally& tally, int64_t rows, const RowForm& form);
// Of one piece of the columns.
void CountWelfordFinalize(Tally& tally, int64_t columns, bool is_weighted);

}  // namespace tilebench::ascendc::detail
