#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tilebench/ops/execute.h"

namespace tilebench {

// How much an output varies when its atomic adds land in other orders, as they do on a chip.
struct OrderSpread {
  int64_t orders = 0;
  int64_t varying = 0;      // elements that are not the same in every order
  double max_absolute = 0;  // the widest range of one element
  double relative = 0;      // that, over the largest element
  int64_t failing = 0;      // orders in which the output fails its standard
};

bool AddsAtomically(const std::vector<Trace>& traces);

// Executes the plan in program order and in `other_orders` seeded ones. Gives one spread for each
// output, or none if the kernel does not finish. `passes` judges output number `output`.
std::vector<OrderSpread> MeasureOrderSpread(
    const Plan& plan, const std::vector<Tensor>& inputs, ExecuteOptions options,
    int64_t other_orders, const std::function<bool(size_t output, const Tensor&)>& passes);

}  // namespace tilebench
