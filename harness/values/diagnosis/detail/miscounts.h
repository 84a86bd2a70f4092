#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/values/diagnosis/detail/slicings.h"

namespace tilebench::diagnosis {

// For each slice, how many more times than once it was counted: -1 if it is missing.
using Miscounts = std::vector<int8_t>;

struct MiscountFit {
  Miscounts miscounts;
  double freedom = 0;  // log2 of how many there were to choose from
};

// The slices whose sums come nearest to the probes' errors, which are finite: the best run of
// slices, and the best set of them. Neither has been tested yet.
std::vector<MiscountFit> FitMiscounts(const Slicing& slicing, const Probes& probes);

}  // namespace tilebench::diagnosis
