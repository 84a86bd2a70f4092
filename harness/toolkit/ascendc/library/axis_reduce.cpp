#include "tilebench/toolkit/ascendc/library/axis_reduce.h"

#include <algorithm>
#include <numeric>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {

void ReduceAxis(const Site& site, const AxisReduction& reduction, const VectorOperand& d,
                const VectorOperand& a) {
  const auto& [op, averages, along_rows, rows, columns, row_pitch] = reduction;
  const int64_t size = SizeOf(a.dtype);
  for (int64_t row = 0; row < rows; ++row) {
    const VectorOperand source{a.address + row * RoundUp(row_pitch * size, kBlockBytes), a.dtype};
    if (along_rows) {
      Reduce(site, {op}, {columns}, d.address + row * size, source);
    } else if (row == 0) {
      Apply(site, {}, {columns}, d, source);
    } else {
      Apply(site, {op}, {columns}, d, d, source);
    }
  }
  if (!averages) return;
  const double share = RoundTo(1.0 / static_cast<double>(along_rows ? columns : rows), a.dtype);
  Apply(site, {.op = VectorOp::kMul, .scalar = share}, {along_rows ? rows : columns}, d, d);
}

void IssueCumulativeSum(const Site& site, const AscendC::CumSumConfig& config,
                        const AscendC::CumSumInfo& shape, const VectorOperand& d,
                        const VectorOperand& last_row, const VectorOperand& a) {
  // A guess: the additions, and along the last axis a transposition each way.
  const int passes = config.isLastAxis ? 5 : 1;
  RowFunction scan{
      shape.outter, passes, {{d, shape.inner, shape.inner}}, {{a, shape.inner, shape.inner}}};
  if (config.outputLastRow) scan.results.push_back({last_row, shape.inner});
  Row sums;
  scan.compute = [&](std::span<Row> results, std::span<const Row> sources) {
    const Row& row = sources[0];
    sums.resize(row.size());
    if (config.isLastAxis) {
      std::partial_sum(row.begin(), row.end(), sums.begin());
    } else {
      std::ranges::transform(row, sums, sums.begin(), std::plus());
    }
    std::ranges::fill(results, sums);
  };
  ApplyToRows(site, scan);
}

}  // namespace tilebench::ascendc::detail
