#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tilebench/values/precision/expected.h"
#include "tilebench/values/precision/standard.h"

namespace tilebench {

struct Criteria {
  Standard standard = Standard::kDerived;
  // The user's own rule, which replaces `standard`.
  std::optional<Tolerance> tolerance = {};
  // Only this many leading elements are judged.
  std::optional<int64_t> valid_elements = {};
  // For the dual benchmark: another implementation's result in the output's precision. If there is
  // none, the float32 run stands in or one is derived, and the verdict says how.
  Tensor trusted = {};
};

struct Verdict {
  bool passed = true;
  std::string standard;  // Name(criteria.standard), or "tolerance"
  // The largest |actual - expected| over the largest |expected|, among finite elements.
  double error = 0;
  int64_t elements = 0;
  int64_t bad = 0;         // elements that break the standard's rule for one element
  int64_t unwritten = 0;   // those of `bad` that still hold poison
  int64_t first_bad = -1;  // row-major
  std::string message;     // one line that names the standard and says why it passed or failed
  std::string caveat;      // if not empty, why a pass on this data proves little
  // It passed, but so would an output of zeros, which is wrong. Then nothing is verified, and
  // `caveat` says why.
  bool zeros_pass = false;
  int64_t not_finite = 0;  // those of `bad` that are NaN or infinite, and were written
};

// The one judgement of every command. `expected.values` has as many elements as `actual`, and may
// be of any type. Threaded, with the same result for any thread count.
Verdict Judge(const Tensor& actual, const Expected& expected, const Criteria& criteria = {});

}  // namespace tilebench
