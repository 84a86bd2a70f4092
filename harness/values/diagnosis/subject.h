#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/tensor/layout.h"
#include "tilebench/values/precision/expected.h"
#include "tilebench/values/precision/hypothesis.h"
#include "tilebench/values/precision/standard.h"

namespace tilebench {

// An output to be explained, and all that is known about it. Only the first two are needed.
struct Subject {
  Tensor actual;
  Expected expected;
  // For an output whose arithmetic is unknown, what separates right from wrong elements. If there
  // is none, the derived bound does.
  std::optional<Tolerance> tolerance = {};
  // With a tolerance: also name a rounding fault that stays inside it.
  bool looks_inside_tolerance = false;
  std::optional<int64_t> valid_elements = {};
  std::vector<Hypothesis> hypotheses = {};
  std::vector<std::string> axes = {};           // of the output
  std::vector<std::string> operand_names = {};  // of expected.formula
  std::optional<Layout> device_layout = {};
};

// A subject of which nothing is known but its two tensors, which have one shape. Its tolerance
// admits the rounding of a long float32 sum.
Subject BareSubject(Tensor actual, Tensor expected);

}  // namespace tilebench
