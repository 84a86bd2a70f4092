#include "reference/reference.h"

#include <array>

#include "reference/detail/blocks.h"
#include "tilebench/base/parallel.h"

namespace tilebench::reference {

Result Add(const Tensor& x, const Tensor& y) {
  constexpr int64_t kTaskElements = 1 << 18;  // one huge page of sums
  constexpr int64_t kBatch = 512;
  const Tensor sums(DType::kFloat64, x.shape());
  ParallelChunks(x.size(), kTaskElements, [&](int64_t begin, int64_t end) {
    std::array<double, kBatch> addends;
    for (int64_t at = begin; at < end; at += kBatch) {
      const int64_t count = std::min(kBatch, end - at);
      double* sum = DoublesOf(sums) + at;
      Widen(x, at, count, sum);
      Widen(y, at, count, addends.data());
      AddRow(addends.data(), count, sum);
    }
  });
  return {.values = sums};
}

}  // namespace tilebench::reference
