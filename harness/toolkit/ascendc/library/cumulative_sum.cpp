#include "tilebench/toolkit/ascendc/library/cumulative_sum.h"

#include <algorithm>
#include <numeric>

#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {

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
