#pragma once

#include <cstdint>
#include <string>

#include "tilebench/values/precision/tally.h"
#include "tilebench/values/precision/verdict.h"

// The vendor's three standards, for outputs of a float type. Each judges `count` leading elements.
namespace tilebench::precision {

struct Ruling {
  bool passed = true;
  Tally tally;
  std::string reason;
};

Ruling RuleSingle(const Tensor& actual, const Expected& expected, int64_t count);
Ruling RuleMixed(const Tensor& actual, const Expected& expected, int64_t count);
Ruling RuleDual(const Tensor& actual, const Expected& expected, int64_t count,
                const Criteria& criteria);

// What a standard allows one element. For the dual benchmark, which has no such rule, the least
// that it would allow.
Tolerance ElementTolerance(Standard standard, const Expected& expected, DType dtype);

}  // namespace tilebench::precision
