#include "tilebench/values/diagnosis/wording.h"

#include <fmt/format.h>

namespace tilebench {

std::string FormatRanges(const std::vector<Share>& ranges) {
  constexpr size_t kMostShown = 6;
  std::string text;
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (i == kMostShown) return fmt::format("{} and {} more runs", text, ranges.size() - i);
    text += fmt::format("{}{}", i > 0 ? ", " : "", ranges[i].begin);
    if (ranges[i].size() > 1) text += fmt::format("-{}", ranges[i].end - 1);
  }
  return text;
}

std::string AxisName(const std::vector<std::string>& names, size_t axis) {
  return axis < names.size() ? fmt::format("axis {} ({})", axis, names[axis])
                             : fmt::format("axis {}", axis);
}

}  // namespace tilebench
