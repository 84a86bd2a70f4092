#pragma once

#include <optional>

#include "tilebench/values/diagnosis/detail/candidates.h"

namespace tilebench::diagnosis {

// A candidate that reproduces too many wrong elements, too closely, for that to be chance.
struct Support {
  Candidate candidate;
  Probes explained;
  double consistency = 1;  // the share of the right probes that agree with it
};

// Tests the candidate on the `open` probes. Gives up after a few, unless some match.
std::optional<Support> PutOnTrial(const Evidence& evidence, Candidate candidate,
                                  const Probes& open);

}  // namespace tilebench::diagnosis
