#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/tensor/tensor.h"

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

// The slices of one axis to which the wrong elements are confined.
struct ErrorSlices {
  enum class Pattern : uint8_t {
    kIrregular,
    kTail,      // what is left after the last whole tile of `unit`
    kTiles,     // whole tiles of `unit`
    kPeriodic,  // the same place in every `unit`
    kBorder,    // the first or last slice or two
  };
  static constexpr int kFlat = -1;

  int axis = kFlat;  // kFlat stands for the row-major index
  std::vector<Share> ranges;
  Pattern pattern = Pattern::kIrregular;
  int64_t unit = 0;
  std::string description;  // "axis 1 (ci): 32-39 of 40, the tail after the last whole 16"
};

// "irregular", "tail", "tiles", "periodic", "border"
std::string_view Name(ErrorSlices::Pattern pattern);

// The axes along which the wrong elements are more confined than chance would leave them. `wrong`
// has a 0 or 1 for each leading element of `shape`.
std::vector<ErrorSlices> LocateErrors(std::span<const uint8_t> wrong, const Shape& shape,
                                      const std::vector<std::string>& axes);

// The output as a matrix, with its first long axis down and the others across, shrunk to a picture.
struct ErrorMap {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t rows_per_cell = 1;
  int64_t columns_per_cell = 1;
  std::vector<double> wrong_share;  // of each cell, row-major
};

ErrorMap MapErrors(std::span<const uint8_t> wrong, const Shape& shape);

}  // namespace tilebench
