#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/base/arithmetic.h"

// Putting places into words.
namespace tilebench {

// The runs of [0, count) on which `holds` is true, joined across gaps of up to `gap`.
template <typename Predicate>
std::vector<Share> RangesWhere(int64_t count, const Predicate& holds, int64_t gap = 0) {
  std::vector<Share> ranges;
  for (int64_t i = 0; i < count; ++i) {
    if (!holds(i)) continue;
    if (ranges.empty() || i - ranges.back().end > gap) ranges.push_back({i, i});
    ranges.back().end = i + 1;
  }
  return ranges;
}

// "3, 16-31", cut short if there are many.
std::string FormatRanges(const std::vector<Share>& ranges);

// "axis 1 (ci)", or "axis 1" if it has no name.
std::string AxisName(const std::vector<std::string>& names, size_t axis);

}  // namespace tilebench
