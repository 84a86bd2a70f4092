#include "reference/reference.h"

#include <vector>

#include "reference/detail/blocks.h"
#include "reference/detail/gemm.h"
#include "tilebench/base/parallel.h"

namespace tilebench::reference {

Result Matmul(const Tensor& a, const Tensor& b) {
  const int64_t m = a.shape()[0];
  const int64_t k = a.shape()[1];
  const int64_t n = b.shape()[1];
  const Tensor c(DType::kFloat64, {m, n});
  const Tensor row_squares(DType::kFloat64, {m, 1});
  const Tensor column_squares(DType::kFloat64, {1, n});

  constexpr int64_t kTileSide = 384;
  constexpr int64_t kTileDepth = 128;
  const Cut row_cut(m, kTileSide);
  const Cut column_cut(n, kTileSide);
  const Cut depth_cut(k, kTileDepth);
  ParallelFor(row_cut.parts() * column_cut.parts(), [&](int64_t tile) {
    const Share rows = row_cut[tile / column_cut.parts()];
    const Share columns = column_cut[tile % column_cut.parts()];
    std::vector<double> left(rows.size() * depth_cut.longest());
    std::vector<double> right(depth_cut.longest() * columns.size());
    std::vector<double> sums(rows.size() * columns.size());
    for (int64_t step = 0; step < depth_cut.parts(); ++step) {
      const Share depth = depth_cut[step];
      WidenBlock(a, k, rows, depth, left.data());
      WidenBlock(b, n, depth, columns, right.data());
      MultiplyAdd({rows.size(), columns.size(), depth.size(), left.data(), depth.size(),
                   right.data(), columns.size(), sums.data(), columns.size()});
      for (int64_t i = 0; columns.begin == 0 && i < rows.size(); ++i) {
        DoublesOf(row_squares)[rows.begin + i] +=
            SumOfFiniteSquares(&left[i * depth.size()], depth.size());
      }
      for (int64_t i = 0; rows.begin == 0 && i < depth.size(); ++i) {
        AddFiniteSquares(&right[i * columns.size()], columns.size(),
                         DoublesOf(column_squares) + columns.begin);
      }
    }
    for (int64_t i = 0; i < rows.size(); ++i) {
      std::copy_n(&sums[i * columns.size()], columns.size(),
                  DoublesOf(c) + (rows.begin + i) * n + columns.begin);
    }
  });
  // Cauchy-Schwarz: the sum of |a b| is at most the product of the two norms.
  return {c, k, {TakeSquareRoots(row_squares), TakeSquareRoots(column_squares)}};
}

}  // namespace tilebench::reference
