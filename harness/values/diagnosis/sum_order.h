#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/tensor/dtype.h"

// The orders in which a row of numbers can be added up. docs/reference/triage.md defines each.
namespace tilebench {

struct SumOrder {
  enum class Family : uint8_t { kSequential, kReversed, kPairwise, kHalving, kStrided, kBlocked };

  Family family = Family::kSequential;
  // For the last two families: `inner` sums each lane or block, and `outer` their results.
  int64_t width = 0;
  Family inner = Family::kSequential;
  Family outer = Family::kSequential;
  // If not 0, each block is first dealt to this many lanes; `inner` then sums the lanes' sums.
  int64_t lanes = 0;

  bool operator==(const SumOrder&) const = default;
};

// "sequential"
std::string_view Name(SumOrder::Family family);
// "halving", "blocked(64, pairwise, sequential)", "blocked(64, strided(8, sequential, halving),
// pairwise)"
std::string Describe(const SumOrder& order);

// The row is not empty. Each element, and each sum, is rounded to `accumulator`, a float type.
double SumInOrder(const SumOrder& order, std::span<const double> row, DType accumulator);

// The orders worth trying on rows of this length, simplest first. Those that make the same tree of
// additions, and so agree on all data, are listed together.
std::vector<std::vector<SumOrder>> DistinctOrders(int64_t length);

}  // namespace tilebench
