#include "tilebench/values/precision/hypothesis.h"

namespace tilebench {

std::string_view Name(Cause cause) {
  constexpr std::string_view kNames[] = {"none",           "unwritten",         "missing_terms",
                                         "repeated_terms", "low_precision_sum", "rounded_inputs",
                                         "rounding_mode",  "overflow",          "layout",
                                         "row_pitch",      "geometry",          "scale",
                                         "bias",           "row_scale",         "stale",
                                         "narrowing",      "cancellation",      "wrong_operation",
                                         "unknown"};
  return kNames[static_cast<int>(cause)];
}

}  // namespace tilebench
