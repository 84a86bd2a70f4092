#pragma once

#include <cstdint>

#include "tilebench/values/precision/allowance.h"
#include "tilebench/values/precision/detail/scan.h"

namespace tilebench::precision {

// The elements of an output that an Allowance does not admit.
struct Tally {
  Extremes extremes;
  int64_t bad = 0;
  int64_t unwritten = 0;
  int64_t first_bad = -1;

  void AddBad(const Tensor& output, int64_t index);
  void Merge(const Tally& later);
};

// Over the first `count` elements. If `mask` is given, it gets a 0 or 1 for each.
Tally TallyBad(const Tensor& actual, const Tensor& truth, int64_t count, const Allowance& allowance,
               uint8_t* mask = nullptr);

}  // namespace tilebench::precision
