#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "tilebench/values/precision/formula.h"

namespace tilebench {

// Why an output differs from its reference.
enum class Cause : uint8_t {
  kNone,  // rounding explains it
  kUnwritten,
  kMissingTerms,
  kRepeatedTerms,
  kLowPrecisionSum,
  kRoundedInputs,
  kRoundingMode,
  kOverflow,
  kLayout,
  kRowPitch,
  kGeometry,
  kScale,
  kBias,
  kRowScale,   // each row or column is off by its own factor
  kStale,      // old data
  kNarrowing,  // a value passes through a narrower type in the kernel
  kCancellation,
  kWrongOperation,
  kUnknown,
};

// "none", "missing_terms"
std::string_view Name(Cause cause);

// A mistake that a kernel of some operator could make, as the sum that it would then compute.
struct Hypothesis {
  Cause cause = Cause::kUnknown;
  std::string mistake;  // completes "the output is wrong because ..."
  std::string advice;   // what to try, as a sentence
  std::function<Formula()> formula;
};

}  // namespace tilebench
