#pragma once

#include <string>
#include <vector>

#include "tilebench/times/analysis/detail/matching.h"

namespace tilebench {

// How long the runs were, one against the other.
struct RunLengths {
  double b_scale = 1;    // B's counts times this are comparable with A's
  bool guessed = false;  // from the counts themselves, as no steps tell

  [[nodiscard]] bool differ() const { return b_scale != 1; }
};

RunLengths CompareRunLengths(const ProfilePair& sides, const std::vector<MatchedRow>& rows,
                             std::vector<std::string>& notes);

}  // namespace tilebench
