#pragma once

#include <string>

#include "tilebench/values/precision/expected.h"

namespace tilebench::precision {

// The dual benchmark's second opinion, for when the user has none.
struct TrustedResult {
  Tensor values;       // in the output's type
  std::string origin;  // what it is, for the verdict
};

// A plain loop over each element's terms in the accumulator's type. If that is too much work, the
// loop is run for a sample, and the other elements take its errors, scaled to their size. Without a
// formula, it is the correctly rounded reference.
TrustedResult DeriveTrusted(const Expected& expected, DType dtype);

}  // namespace tilebench::precision
