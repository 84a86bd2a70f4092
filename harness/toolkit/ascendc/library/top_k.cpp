#include "tilebench/toolkit/ascendc/library/top_k.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/shuffle.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

// Each 32 are sorted, and then merged four lists at a time; each round's records are copied back.
// Small rows need no merge, and all go at once. A record is as long as two floats.
void CountTopK(Tally& tally, int64_t rows, const TopKSearch& search) {
  constexpr int64_t kGuessedSortCycles = 16;  // for each 32 records, also in a merge
  const bool is_small = search.mode == AscendC::TopKMode::TOPK_NSMALL;
  const int64_t calls = is_small ? 1 : rows;
  const int64_t records = search.shape.inner * (is_small ? rows : 1);
  const int64_t sort_length = 2 * records * kGuessedSortCycles;
  if (!search.takes_largest) tally.Chain(Basic::kUnary, records, calls);
  tally.Chain(Basic::kMove, sort_length, calls);
  if (is_small) {
    tally.Wait();
    return tally.Batch(Basic::kCompact, 2 * records, 2);
  }
  for (int64_t sorted = kSortedTogether; sorted < records; sorted *= 4) {
    tally.Chain(Basic::kMove, 2 * records, calls);
    tally.Chain(Basic::kMove, sort_length, calls);
  }
  tally.Chain(Basic::kCompact, int64_t{2} * search.k, 2 * calls);
}

}  // namespace

void IssueTopK(const Site& site, const TopKSearch& search) {
  constexpr int kLongestRow = 4096;
  const AscendC::TopKInfo& shape = search.shape;
  Program& program = Program::Current();
  RequireCall(site, "TopK", search.a.dtype);
  RequireMultiple(site, "inner", shape.inner, kSortedTogether);
  program.RequireRange(site, "outter", shape.outter, 0, INT32_MAX);
  program.RequireRange(site, "n", shape.n, 1, shape.inner);
  program.RequireRange(site, "k", search.k, 1, shape.n);
  const bool is_small = search.mode == AscendC::TopKMode::TOPK_NSMALL;
  if (is_small) {
    program.RequireRange(site, "inner", shape.inner, kSortedTogether, kSortedTogether);
  } else if (WorksInUb()) {
    program.RequireRange(site, "inner", shape.inner, 1, kLongestRow);
  }
  const auto result = [&](const VectorOperand& tensor) -> RowOperand {
    return {tensor, search.k, RoundUp(search.k, is_small ? 1 : kBlockBytes / SizeOf(tensor.dtype))};
  };
  RowCall call(site,
               {.tolerated = "dstValue=src dstIndex=src",
                .read_first = search.given_indices ? "src" : "",
                .stalls_scalar_unit = is_small,
                .needs_normal_mask = !search.given_indices},
               search.scratch, shape.outter,
               [&](Tally& tally, int64_t rows) { CountTopK(tally, rows, search); });
  call.Result("dstValue", result(search.values));
  call.Result("dstIndex", result(search.indices));
  call.Source("src", {search.a, shape.inner, shape.inner});
  if (search.given_indices) {
    call.Source("srcIndex", {*search.given_indices, shape.inner, is_small ? shape.inner : 0});
  }
  if (search.finished) call.Source("finish", {*search.finished, 1, 1});
  call.Needs(TopKScratch(shape.outter, shape.inner, is_small, search.given_indices.has_value()));

  const auto compute = [&](std::span<Row> results, std::span<const Row> sources) {
    const Row& row = sources[0];
    std::vector<int64_t> order(row.size());
    std::iota(order.begin(), order.end(), 0);
    // NaNs come first, so that unwritten padding shows in the result.
    const auto rank = [&](int64_t i) {
      if (std::isnan(row[i])) return std::tuple(0, 0.0, i);
      return std::tuple(1, search.takes_largest ? -row[i] : row[i], i);
    };
    std::ranges::partial_sort(order, order.begin() + search.k, {}, rank);
    for (int64_t i = 0; i < search.k; ++i) {
      results[0][i] = row[order[i]];
      results[1][i] = search.given_indices ? sources[1][order[i]] : static_cast<double>(order[i]);
    }
    if (search.finished && sources.back()[0] != 0) std::ranges::fill(results[1], shape.n);
  };
  call.Compute(compute, /*is_pure=*/false);
}

}  // namespace tilebench::ascendc::detail
