#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tilebench {

// The bytes [begin, end).
struct Interval {
  int64_t begin = 0;
  int64_t end = 0;

  bool operator==(const Interval&) const = default;
};

// In rising order, with a gap between any two.
using Intervals = std::vector<Interval>;

// Takes intervals in any order, overlapping or empty.
Intervals Merged(std::vector<Interval> intervals);

// The first bytes that both hold.
std::optional<Interval> FirstShared(const Intervals& a, const Intervals& b);

// The parts of `a` that `b` lacks.
Intervals Without(const Intervals& a, const Intervals& b);

}  // namespace tilebench
