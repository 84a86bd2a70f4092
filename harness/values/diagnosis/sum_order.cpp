#include "tilebench/values/diagnosis/sum_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"
#include "tilebench/tensor/float_bits.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace {

using OrderFamily = SumOrder::Family;

constexpr int64_t kMostTermsForThreeLevels = int64_t{1} << 16;

// Overwrites `x`.
template <typename T, typename Add>
T FoldPlain(OrderFamily family, std::span<T> x, Add add) {
  if (family == OrderFamily::kSequential) {
    return std::accumulate(x.begin() + 1, x.end(), x.front(), add);
  }
  if (family == OrderFamily::kReversed) {
    return std::accumulate(x.rbegin() + 1, x.rend(), x.back(), add);
  }
  for (size_t count = x.size(); count > 1;) {
    const size_t left =
        family == OrderFamily::kHalving ? std::bit_ceil(count) / 2 : (count + 1) / 2;
    if (family == OrderFamily::kHalving) {
      for (size_t i = 0; i + left < count; ++i) x[i] = add(x[i], x[i + left]);
    } else {
      for (size_t i = 0; i < left; ++i) {
        x[i] = 2 * i + 1 < count ? add(x[2 * i], x[2 * i + 1]) : x[2 * i];
      }
    }
    count = left;
  }
  return x[0];
}

template <typename T, typename Add>
T FoldBlock(const SumOrder& order, std::span<T> block, Add add) {
  const auto lanes = static_cast<size_t>(order.lanes);
  if (lanes == 0 || lanes >= block.size()) return FoldPlain(order.inner, block, add);
  for (size_t at = lanes; at < block.size(); at += lanes) {
    for (size_t lane = 0; lane < std::min(lanes, block.size() - at); ++lane) {
      block[lane] = add(block[lane], block[at + lane]);
    }
  }
  return FoldPlain(order.inner, block.first(lanes), add);
}

template <typename T, typename Add>
T FoldInOrder(const SumOrder& order, std::vector<T> x, Add add) {
  if (order.family < OrderFamily::kStrided) return FoldPlain<T>(order.family, x, add);
  const int64_t length = std::ssize(x);
  std::vector<T> partials;
  if (order.family == OrderFamily::kBlocked) {
    for (int64_t at = 0; at < length; at += order.width) {
      partials.push_back(
          FoldBlock(order, std::span(x).subspan(at, std::min(order.width, length - at)), add));
    }
  } else {
    std::vector<T> lane;
    for (int64_t first = 0; first < std::min(order.width, length); ++first) {
      lane.clear();
      for (int64_t i = first; i < length; i += order.width) lane.push_back(x[i]);
      partials.push_back(FoldPlain<T>(order.inner, lane, add));
    }
  }
  return FoldPlain<T>(order.outer, partials, add);
}

// Floats have over twice the bits of a 16-bit type, so adding in them and rounding again is exact.
template <typename Round>
double FoldRounded(const SumOrder& order, std::span<const double> row, Round round) {
  std::vector<float> x(row.size());
  std::ranges::transform(row, x.begin(),
                         [round](double value) { return round(static_cast<float>(value)); });
  return FoldInOrder(order, std::move(x), [round](float a, float b) { return round(a + b); });
}

// The same for equal trees, whichever way round each addition is written.
uint64_t TreeHash(const SumOrder& order, int64_t length) {
  std::vector<uint64_t> leaves(length);
  for (int64_t i = 0; i < length; ++i) leaves[i] = precision::Scramble(i);
  return FoldInOrder(order, std::move(leaves),
                     [](uint64_t a, uint64_t b) { return precision::Scramble(a + b); });
}

// Vector widths and tiles, even shares among cores and, in a short row, every small number.
std::set<int64_t> LikelyWidths(int64_t length) {
  constexpr int64_t kShortRow = 8192;
  std::set<int64_t> widths;
  for (int64_t power = 2; power < length; power *= 2) widths.insert(power);
  for (const int64_t cores : {2, 4, 8, 20, 24, 40, 48}) {
    widths.insert({cores, CeilDiv(length, cores)});
  }
  for (int64_t n = 2; n <= 64 && length <= kShortRow; ++n) {
    widths.insert(n);
    if (n <= 32) widths.insert(8 * n);
    if (n <= 8 || length % n == 0) widths.insert(CeilDiv(length, n));
  }
  if (length <= kShortRow) widths.insert({100, 1000});
  std::erase_if(widths, [length](int64_t width) { return width < 2 || width >= length; });
  return widths;
}

// Simplest first.
std::vector<SumOrder> LikelyOrders(int64_t length) {
  constexpr OrderFamily kParts[] = {OrderFamily::kSequential, OrderFamily::kPairwise,
                                    OrderFamily::kHalving};
  std::vector<SumOrder> orders = {{OrderFamily::kSequential},
                                  {OrderFamily::kReversed},
                                  {OrderFamily::kPairwise},
                                  {OrderFamily::kHalving}};
  const auto add = [&](OrderFamily family, int64_t width, int64_t lanes) {
    for (const OrderFamily inner : kParts) {
      for (const OrderFamily outer : kParts) orders.push_back({family, width, inner, outer, lanes});
    }
  };
  for (const int64_t width : LikelyWidths(length)) {
    add(OrderFamily::kStrided, width, 0);
    add(OrderFamily::kBlocked, width, 0);
  }
  for (int64_t block = 32; block < length && length <= kMostTermsForThreeLevels; block *= 2) {
    for (int64_t lanes = 4; lanes <= std::min<int64_t>(128, block / 2); lanes *= 2) {
      add(OrderFamily::kBlocked, block, lanes);
    }
  }
  return orders;
}

}  // namespace

std::string_view Name(SumOrder::Family family) {
  constexpr std::string_view kNames[] = {"sequential", "reversed", "pairwise",
                                         "halving",    "strided",  "blocked"};
  return kNames[static_cast<int>(family)];
}

std::string Describe(const SumOrder& order) {
  if (order.family < OrderFamily::kStrided) return std::string(Name(order.family));
  const std::string inner =
      order.lanes == 0
          ? std::string(Name(order.inner))
          : Describe({OrderFamily::kStrided, order.lanes, OrderFamily::kSequential, order.inner});
  return fmt::format("{}({}, {}, {})", Name(order.family), order.width, inner, Name(order.outer));
}

double SumInOrder(const SumOrder& order, std::span<const double> row, DType accumulator) {
  switch (accumulator) {
    case DType::kFloat16:
      return FoldRounded(order, row,
                         [](float value) { return Float16ToFloat(FloatToFloat16(value)); });
    case DType::kBfloat16:
      return FoldRounded(order, row,
                         [](float value) { return Bfloat16ToFloat(FloatToBfloat16(value)); });
    case DType::kFloat32:
      return FoldRounded(order, row, [](float value) { return value; });
    default:
      return FoldInOrder(order, std::vector(row.begin(), row.end()), std::plus());
  }
}

std::vector<std::vector<SumOrder>> DistinctOrders(int64_t length) {
  const std::vector<SumOrder> orders = LikelyOrders(length);
  std::vector<uint64_t> hashes(orders.size());
  ParallelFor(std::ssize(orders), [&](int64_t i) { hashes[i] = TreeHash(orders[i], length); });

  std::vector<std::vector<SumOrder>> trees;
  std::map<uint64_t, size_t> tree_of;
  for (size_t i = 0; i < orders.size(); ++i) {
    const auto [entry, is_new] = tree_of.emplace(hashes[i], trees.size());
    if (is_new) trees.emplace_back();
    trees[entry->second].push_back(orders[i]);
  }
  return trees;
}

}  // namespace tilebench
