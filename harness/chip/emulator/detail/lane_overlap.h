#pragma once

#include "tilebench/chip/emulator/detail/lane_walk.h"

namespace tilebench {

// The vendor's general rule for a vector instruction whose destination shares memory with a source:
// within a repeat they coincide exactly, and no repeat reads what an earlier one wrote. Reports a
// breach as an `overlap`. `may_accumulate` lifts the second half where a repeat stride is 0.
// Returns whether they share any block.
bool CheckLaneOverlap(const LaneWalk& walk, const VectorOperand& d, const VectorOperand& source,
                      bool may_accumulate = false);

// The second half of that rule, for a destination of one bit per lane.
void CheckBitsOverlap(const LaneWalk& walk, const Address& bits, const VectorOperand& source);
// Its breach.
void ReportStaleRepeat(const LaneWalk& walk, int64_t block, int64_t reader, int64_t writer);

}  // namespace tilebench
