#pragma once

#include <string>
#include <vector>

#include "tilebench/times/analysis/detail/noise.h"
#include "tilebench/times/analysis/detail/run_lengths.h"

namespace tilebench {

// What the rows, the types and the total have each shown.
struct ComparisonEvidence {
  JudgedChange total;
  // Rows whose launches changed, rather than only their number.
  std::vector<std::string> slower_rows;
  std::vector<std::string> faster_rows;
  std::vector<std::string> doubtful_rows;  // unresolved, but they may hide a slowdown that matters
  std::vector<std::string> slower_types;
  std::vector<std::string> slower_ranks;
  bool any_unsound_row = false;  // a case failed, or a side has no duration
};

// Fills in the comparison's rows, types, ranks and compared times, against its threshold.
ComparisonEvidence JudgeRows(const ProfilePair& sides, const std::vector<MatchedRow>& rows,
                             const RunLengths& lengths, std::span<const EarlierNight> nights,
                             ProfileComparison& comparison);

}  // namespace tilebench
