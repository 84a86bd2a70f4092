#include "tilebench/values/precision/terms.h"

#include <gtest/gtest.h>

#include "tilebench/tensor/generate.h"

namespace tilebench::precision {
namespace {

TEST(TotalsOf, AddsALongSumInPiecesAsIfItWereWhole) {
  const Shape shape = {3, 130, 70};
  TermWalk walk(shape.size());
  for (int64_t axis = 2, stride = 1; axis >= 0; stride *= shape[axis--]) {
    for (int64_t i = 0; i < shape[axis]; ++i) {
      walk[axis].push_back({i == 1 ? TermOffset::kPadding : i * stride, i * stride});
    }
  }
  const Formula formula = {.operands = {Generate("a", DType::kFloat32, shape, {}),
                                        Generate("b", DType::kFloat16, shape, {})},
                           .walk = [&](int64_t) { return walk; }};
  const Terms terms = TermsOf(formula, 0);
  const TermTotals totals = TotalsOf(formula, 0);
  EXPECT_EQ(totals.sum, terms.Sum());
  EXPECT_EQ(totals.magnitude, terms.Magnitude());
}

}  // namespace
}  // namespace tilebench::precision
