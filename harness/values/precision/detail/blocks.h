#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"
#include "tilebench/tensor/convert.h"
#include "tilebench/tensor/tensor.h"

// Passes over whole tensors, in blocks that stay in the first-level cache.
namespace tilebench::precision {

constexpr int64_t kBlockElements = 1024;
using BlockBuffer = std::array<double, kBlockElements>;

// The elements of `block` as doubles: in place if they are that already, or else in `buffer`.
inline std::span<const double> ReadBlock(const Tensor& tensor, Share block, BlockBuffer& buffer) {
  if (tensor.dtype() == DType::kFloat64) {
    return tensor.elements<const double>().subspan(block.begin, block.size());
  }
  ToDoubles(tensor.dtype(), tensor.data() + block.begin * SizeOf(tensor.dtype()), block.size(),
            buffer.data());
  return std::span(buffer).first(block.size());
}

// Calls visit(total, block) over [0, count) on all threads, and joins the totals in order with
// Total::Merge. The result does not depend on the thread count.
template <typename Total, typename Visit>
Total ReduceBlocks(int64_t count, const Visit& visit) {
  constexpr int64_t kGrain = 128 * kBlockElements;
  std::vector<Total> totals(CeilDiv(count, kGrain));
  ParallelChunks(count, kGrain, [&](int64_t begin, int64_t end) {
    Total total{};
    for (int64_t at = begin; at < end; at += kBlockElements) {
      visit(total, Share{at, std::min(at + kBlockElements, end)});
    }
    totals[begin / kGrain] = std::move(total);
  });
  Total all{};
  for (const Total& total : totals) all.Merge(total);
  return all;
}

// Vector passes over the values of one block.

// The largest finite |actual - expected| and |expected|, and whether every difference is finite.
struct Extremes {
  double error = 0;
  double magnitude = 0;
  bool all_finite = true;

  void Merge(const Extremes& other) {
    error = std::max(error, other.error);
    magnitude = std::max(magnitude, other.magnitude);
    all_finite = all_finite && other.all_finite;
  }
};

Extremes FindExtremes(std::span<const double> actual, std::span<const double> expected);

// Whether every |actual - expected| is at most `share` of its scale. A NaN never is.
bool AllWithin(std::span<const double> actual, std::span<const double> expected, double share,
               const double* scales);

}  // namespace tilebench::precision
