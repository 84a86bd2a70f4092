#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tilebench/values/diagnosis/detail/sample.h"

namespace tilebench::diagnosis {

// A way to cut every element's sum into the same number of slices: by batch, say.
struct Slicing {
  std::string name;  // "batch", "height x width", "axis 2 of x"
  int64_t count = 0;
  std::function<std::vector<double>(const Probe&)> sums;  // of each slice
};

// By every set of the sum's axes, smallest sets first, then by each axis of each operand, and
// then by tile and by place in a tile.
std::vector<Slicing> SlicingsOf(const OutputSample& sample);

}  // namespace tilebench::diagnosis
