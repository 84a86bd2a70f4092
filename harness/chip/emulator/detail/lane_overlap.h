#pragma once

#include "tilebench/chip/emulator/detail/lane_walk.h"

namespace tilebench {

// The vendor's general rule for a vector instruction whose destination shares memory with a source:
// within a repeat they coincide exactly, and no repeat reads what an earlier one wrote. Reports a
// breach as an `overlap`. `may_accumulate` lifts the second half where a repeat stride is 0.
// Returns whether they share any block.
bool CheckLaneOverlap(const LaneWalk& walk, const VectorOperand& d, const VectorOperand& source,
                      bool may_accumulate = false);

}  // namespace tilebench
