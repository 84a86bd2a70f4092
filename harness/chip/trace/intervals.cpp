#include "tilebench/chip/trace/intervals.h"

#include <algorithm>

namespace tilebench {

Intervals Merged(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::begin);
  Intervals merged;
  for (const Interval& next : intervals) {
    if (next.empty()) continue;
    if (!merged.empty() && next.begin <= merged.back().end) {
      merged.back().end = std::max(merged.back().end, next.end);
    } else {
      merged.push_back(next);
    }
  }
  return merged;
}

std::optional<Interval> FirstShared(const Intervals& a, const Intervals& b) {
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end();) {
    if (const Interval shared = Intersect(*x, *y); !shared.empty()) return shared;
    ++(x->end < y->end ? x : y);
  }
  return std::nullopt;
}

Intervals Without(const Intervals& a, const Intervals& b) {
  Intervals rest;
  for (Interval left : a) {
    auto cut = std::ranges::upper_bound(b, left.begin, {}, &Interval::end);
    for (; cut != b.end() && cut->begin < left.end; ++cut) {
      if (cut->begin > left.begin) rest.push_back({left.begin, cut->begin});
      left.begin = cut->end;
    }
    if (!left.empty()) rest.push_back(left);
  }
  return rest;
}

}  // namespace tilebench
