#pragma once

#include <string>
#include <vector>

#include "tilebench/times/analysis/detail/judgement.h"
#include "tilebench/times/analysis/detail/run_length.h"

namespace tilebench {

// What the rows, the types and the total have each shown.
struct ComparisonEvidence {
  JudgedChange total;
  // Rows whose launches changed, rather than only their number.
  std::vector<std::string> slower_rows;
  std::vector<std::string> faster_rows;
  std::vector<std::string> doubtful_rows;  // unresolved, but they may hide a slowdown that matters
  std::vector<std::string> slower_types;
  bool any_unsound_row = false;  // a case failed, or a side has no duration
};

// Sets the comparison's ratio, verdict and reason. Any slowdown outweighs every gain.
void Conclude(const ComparisonEvidence& evidence, const RunLengths& lengths,
              ProfileComparison& comparison);

}  // namespace tilebench
