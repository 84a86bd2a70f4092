#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tilebench {

// The bytes [begin, end).
struct Interval {
  int64_t begin = 0;
  int64_t end = 0;

  [[nodiscard]] int64_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return end <= begin; }
  bool operator==(const Interval&) const = default;
};

inline Interval Intersect(Interval a, Interval b) {
  return {a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

// In rising order, with a gap between any two.
using Intervals = std::vector<Interval>;

// Takes intervals in any order, overlapping or empty.
Intervals Merged(std::vector<Interval> intervals);

// The first bytes that both hold.
std::optional<Interval> FirstShared(const Intervals& a, const Intervals& b);

// The parts of `a` that `b` lacks.
Intervals Without(const Intervals& a, const Intervals& b);

}  // namespace tilebench
