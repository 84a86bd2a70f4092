#include "tilebench/values/diagnosis/order_search.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>
#include <unordered_map>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"
#include "tilebench/tensor/convert.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace {

// In additions: for ranking every order, and for the whole search.
constexpr int64_t kRankingBudget = int64_t{1} << 24;
constexpr int64_t kSearchBudget = int64_t{1} << 30;

// The rows of all calls, end to end.
class ObservedSums {
 public:
  explicit ObservedSums(const std::vector<ReductionCall>& calls)
      : length_(calls[0].rows.shape()[1]) {
    for (const ReductionCall& call : calls) {
      for (int64_t row = 0; row < call.sums.size(); ++row) rows_.push_back({&call, row});
    }
  }

  [[nodiscard]] int64_t size() const { return std::ssize(rows_); }
  [[nodiscard]] int64_t length() const { return length_; }

  [[nodiscard]] bool CouldComeFrom(DType accumulator) const {
    return std::ranges::all_of(rows_, [&](const Row& row) {
      const Tensor& sums = row.call->sums;
      return SizeOf(sums.dtype()) <= SizeOf(accumulator) ||
             precision::Representable(sums.At(row.index), accumulator);
    });
  }

  // Adds to each fit's mismatches those on `range`.
  void Count(std::vector<OrderFit>& fits, Share range) const {
    constexpr int64_t kElementsAtOnce = int64_t{1} << 20;
    const int64_t step = CeilDiv(kElementsAtOnce, length_);
    std::vector<double> values;
    for (int64_t begin = range.begin; begin < range.end && !fits.empty(); begin += step) {
      const std::span<const Row> rows =
          std::span(rows_).subspan(begin, std::min(step, range.end - begin));
      values.resize(rows.size() * length_);
      for (size_t i = 0; i < rows.size(); ++i) {
        const Tensor& data = rows[i].call->rows;
        ToDoubles(data.dtype(), data.data() + rows[i].index * length_ * SizeOf(data.dtype()),
                  length_, &values[i * length_]);
      }
      ParallelFor(std::ssize(fits), [&](int64_t f) {
        for (size_t i = 0; i < rows.size(); ++i) {
          const Tensor& sums = rows[i].call->sums;
          const double sum =
              SumInOrder(fits[f].orders[0], std::span(values).subspan(i * length_, length_),
                         fits[f].accumulator);
          fits[f].mismatches +=
              precision::Same(RoundTo(sum, sums.dtype()), sums.At(rows[i].index)) ? 0 : 1;
        }
      });
    }
  }

 private:
  struct Row {
    const ReductionCall* call;
    int64_t index;
  };
  std::vector<Row> rows_;
  int64_t length_;
};

std::vector<OrderFit> FitsToTry(const ObservedSums& observed) {
  const std::vector<std::vector<SumOrder>> trees = DistinctOrders(observed.length());
  std::vector<OrderFit> fits;
  for (const DType accumulator :
       {DType::kFloat32, DType::kFloat16, DType::kBfloat16, DType::kFloat64}) {
    // An accumulator that cannot hold the sums is tried once, to show that it fails.
    const size_t count = observed.CouldComeFrom(accumulator) ? trees.size() : 1;
    for (size_t i = 0; i < count; ++i) fits.push_back({trees[i], accumulator});
  }
  return fits;
}

// `failed` is in rising order of merit, by the rows survived and then by the mismatches.
std::vector<OrderFit> BestRivals(const std::vector<OrderFit>& failed) {
  std::vector<OrderFit> rivals;
  std::set<SumOrder::Family> families;
  std::set<DType> accumulators;
  for (auto fit = failed.rbegin(); fit != failed.rend(); ++fit) {
    const bool new_family = families.insert(fit->orders[0].family).second;
    const bool new_accumulator = accumulators.insert(fit->accumulator).second;
    if (new_family || new_accumulator) rivals.push_back({fit->orders, fit->accumulator});
  }
  return rivals;
}

}  // namespace

OrderSearch SearchOrder(const std::vector<ReductionCall>& calls) {
  const ObservedSums observed(calls);
  OrderSearch search = {.matches = FitsToTry(observed)};
  search.tried = std::ssize(search.matches);

  // The batches of rows double, and only the orders that have yet to fail go on to the next.
  std::vector<OrderFit> failed;
  int64_t batch = CeilDiv(kRankingBudget, search.tried * observed.length());
  for (int64_t spent = 0; search.rows < observed.size(); batch *= 2) {
    const Share range = {search.rows, std::min(observed.size(), search.rows + batch)};
    spent += range.size() * observed.length() * std::ssize(search.matches);
    if (spent > kSearchBudget && search.rows > 0 && search.matches.size() > 8) break;
    observed.Count(search.matches, range);
    search.rows = range.end;
    std::ranges::stable_sort(search.matches, {}, &OrderFit::mismatches);
    for (; !search.matches.empty() && search.matches.back().mismatches > 0;
         search.matches.pop_back()) {
      failed.push_back(std::move(search.matches.back()));
    }
  }
  search.rivals = BestRivals(failed);
  observed.Count(search.rivals, {0, search.rows});
  std::ranges::stable_sort(search.rivals, {}, &OrderFit::mismatches);
  return search;
}

ShapeProbe ProbeShape(const std::vector<ReductionCall>& calls) {
  ShapeProbe probe;
  std::unordered_map<std::string_view, double> earlier;
  for (const auto& [rows, sums] : calls) {
    const size_t row_bytes = rows.shape()[1] * SizeOf(rows.dtype());
    const auto data_of = [&, &rows = rows](int64_t row) {
      return std::string_view(reinterpret_cast<const char*>(rows.data()) + row * row_bytes,
                              row_bytes);
    };
    for (int64_t row = 0; row < sums.size(); ++row) {
      const auto found = earlier.find(data_of(row));
      if (found == earlier.end()) continue;
      ++probe.shared_rows;
      probe.differing += precision::Same(found->second, sums.At(row)) ? 0 : 1;
    }
    for (int64_t row = 0; row < sums.size(); ++row) earlier.emplace(data_of(row), sums.At(row));
  }
  return probe;
}

Tensor ProbeRows(int64_t count, int64_t length, DType dtype) {
  Tensor rows(dtype, {count, length});
  ParallelFor(count, [&](int64_t row) {
    uint64_t state = precision::Scramble(row);
    const auto draw = [&](uint64_t below) { return (state = precision::Scramble(state)) % below; };
    // Float16's range is enough to make float32 round. Every other row of the wider types has one
    // that makes float64 round too.
    const int binades = dtype != DType::kFloat16 && row % 2 == 1 ? 64 : 24;
    std::vector<double> values(length);
    for (int64_t i = 0; i + 1 < length; i += 2) {
      const double fraction = 1 + std::ldexp(draw(uint64_t{1} << 52), -52);
      values[i] = RoundTo(std::ldexp(fraction, 8 - static_cast<int>(draw(binades))), dtype);
      values[i + 1] = -values[i];
    }
    for (int64_t i = length - 1; i > 0; --i) std::swap(values[i], values[draw(i + 1)]);
    FromDoubles(values.data(), length, dtype, rows.data() + row * length * SizeOf(dtype));
  });
  return rows;
}

}  // namespace tilebench
