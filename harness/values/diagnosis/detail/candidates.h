#pragma once

#include <functional>
#include <string>
#include <vector>

#include <optional>
#include "tilebench/values/diagnosis/detail/sample.h"

namespace tilebench::diagnosis {

enum class Fit : uint8_t {
  kMiss,
  kMatch,
  kOpen,  // the hypothesis leaves this element unwritten, so it could hold anything
};

constexpr Fit MatchIf(bool matches) { return matches ? Fit::kMatch : Fit::kMiss; }

// A hypothesis that is ready to be tested, on right elements as well as wrong ones.
struct Candidate {
  Cause cause;
  std::string mistake;
  std::string advice;
  std::function<Fit(const Probe&)> test;
  // The bits of evidence that were used up in choosing it: log2 of how many there were to choose.
  double freedom = 0;
  // Its test is wider than a sound kernel's rounding, so small errors match it whatever they are.
  bool loose = false;
  // A zero usually proves nothing, since so many faults leave one; for this, it is the point.
  bool predicts_zeros = false;
  // It is fitted so freely that it counts only if the right elements obey it too.
  bool must_hold_everywhere = false;
};

using Candidates = std::vector<Candidate>;

// Longer sums are so costly to recompute that the less likely tilings are not tried on them.
constexpr int64_t kMostTermsToTryAllTiles = int64_t{1} << 17;

// Each family proposes its candidates for the wrong probes that are still `open`, which are never
// none. The candidates refer to the sample.
Candidates Unwritten(const OutputSample& sample, const Probes& open);
Candidates OutOfRange(const OutputSample& sample, const Probes& open);
Candidates RoundingModes(const OutputSample& sample, const Probes& open);
Candidates RoundedOperands(const OutputSample& sample, const Probes& open);
Candidates NarrowSums(const OutputSample& sample, const Probes& open);
Candidates MisplacedOutput(const OutputSample& sample, const Probes& open);
Candidates OperatorMistakes(const OutputSample& sample, const Probes& open);
Candidates MiscountedTerms(const OutputSample& sample, const Probes& open);
Candidates Constants(const OutputSample& sample, const Probes& open);
Candidates MisreadOperands(const OutputSample& sample, const Probes& open);
Candidates MistakenType(const OutputSample& sample, const Probes& open);
// For errors inside the derived bound, which on data of one sign can hide whole terms.
Candidates MiscountedTermsOfOneSign(const OutputSample& sample, const Probes& open);
// Goes by the size of the errors, and reproduces none of them. For when all else has failed.
Candidates NarrowSumsInAnyOrder(const OutputSample& sample, const Probes& open);

// A candidate that reproduces too many wrong elements, too closely, for that to be chance.
struct Match {
  Candidate candidate;
  Probes explained;
  double consistency = 1;  // the share of the right probes that agree with it
};

// Tests the candidate on the `open` probes. Gives up after a few, unless some match.
std::optional<Match> TestCandidate(const OutputSample& sample, Candidate candidate,
                                   const Probes& open);

}  // namespace tilebench::diagnosis
