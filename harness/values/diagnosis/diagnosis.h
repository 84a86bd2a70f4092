#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/tensor/layout.h"
#include "tilebench/values/precision/expected.h"
#include "tilebench/values/precision/hypothesis.h"
#include "tilebench/values/precision/standard.h"

namespace tilebench {

// An output to be explained, and all that is known about it. Only the first two are needed.
struct CheckedOutput {
  Tensor actual;
  Expected expected;
  // The user's own rule for what separates right from wrong elements. If there is none, the derived
  // bound does.
  std::optional<Tolerance> tolerance = {};
  std::optional<int64_t> valid_elements = {};
  std::vector<Hypothesis> hypotheses = {};
  std::vector<std::string> axes = {};           // of the output
  std::vector<std::string> operand_names = {};  // of expected.formula
  std::optional<Layout> device_layout = {};

  [[nodiscard]] int64_t valid_size() const {
    return std::min(actual.size(), valid_elements.value_or(actual.size()));
  }
};

// An output of which nothing is known but its two tensors, which have one shape. Its bound
// admits the rounding of a long float32 sum.
CheckedOutput BareOutput(Tensor actual, Tensor expected);

struct NamedCause {
  Cause cause = Cause::kNone;
  std::string mistake;  // "batch 1 of 2 is missing from the sum"
  std::string advice;
  double share = 0;  // of the sampled wrong elements, those that it reproduces
  // False if it would have spoiled elements that are right, and so struck only part of the output.
  bool everywhere = true;
};

struct Diagnosis {
  NamedCause main;
  std::vector<NamedCause> others;  // causes of the rest of the error, or of the same just as well
  std::vector<uint8_t> wrong;      // a 0 or 1 for each element
  int64_t wrong_count = 0;
  int64_t first_wrong = -1;
  int64_t sampled = 0;  // how many wrong elements the hypotheses were tested on
  // Whether the output's bound or tolerance allows this value at this index.
  std::function<bool(int64_t index, double value)> admits;

  [[nodiscard]] bool sound() const { return main.cause == Cause::kNone; }
};

// Recomputes a sample of the wrong elements under each hypothesis, and names the one that gives
// their values. The result does not depend on the thread count.
Diagnosis Diagnose(const CheckedOutput& output);

}  // namespace tilebench
