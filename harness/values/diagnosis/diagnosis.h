#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/values/diagnosis/subject.h"

namespace tilebench {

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

  [[nodiscard]] bool sound() const { return main.cause == Cause::kNone; }
};

// Recomputes a sample of the wrong elements under each hypothesis, and names the one that gives
// their values. The result does not depend on the thread count.
Diagnosis Diagnose(const Subject& subject);

}  // namespace tilebench
