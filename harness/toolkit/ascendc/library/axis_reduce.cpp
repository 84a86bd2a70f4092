#include "tilebench/toolkit/ascendc/library/axis_reduce.h"

#include "tilebench/base/arithmetic.h"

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

}  // namespace tilebench::ascendc::detail
