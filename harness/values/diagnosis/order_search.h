#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/tensor/tensor.h"
#include "tilebench/values/diagnosis/sum_order.h"

// Finds the order in which a device added up rows of numbers, from its sums.
namespace tilebench {

constexpr int64_t kMaxSumLength = int64_t{1} << 20;

// One call of the device's reduction. Both are of float types.
struct ReductionCall {
  Tensor rows;  // [count, length]
  Tensor sums;  // [count]
};

struct OrderFit {
  std::vector<SumOrder> orders;  // names for one tree of additions
  DType accumulator = DType::kFloat32;
  int64_t mismatches = 0;
};

struct OrderSearch {
  // One if the order is identified, and several if the data cannot tell them apart.
  std::vector<OrderFit> matches;
  // Of those that fail, the best of each family and of each accumulator; fewest mismatches first.
  std::vector<OrderFit> rivals;
  int64_t tried = 0;
  int64_t rows = 0;  // compared: fewer than all only if row after row rules out nothing
};

// Takes calls with rows of one length, and at least one row.
OrderSearch SearchOrder(const std::vector<ReductionCall>& calls);

// Whether the order depends on how many rows share a call.
struct ShapeProbe {
  int64_t shared_rows = 0;  // rows whose data an earlier call held too
  int64_t differing = 0;    // those of them that got another sum
};

ShapeProbe ProbeShape(const std::vector<ReductionCall>& calls);

// Rows whose true sum is 0, so that a device's sum is all rounding error and shows its order even
// in 16 bits. Each row is the same however many are asked for.
Tensor ProbeRows(int64_t count, int64_t length, DType dtype);

}  // namespace tilebench
