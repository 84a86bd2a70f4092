#pragma once

#include "tilebench/chip/device/call.h"
#include "tilebench/toolkit/ascendc/library/tally.h"

namespace tilebench::ascendc::detail {

// The basic instructions of a high-level elementwise call on sources of this type. Null for a call
// that is one of them. `option` is as for MathRulesOf, and `terms` are those of an Exp by a series.
CountPiece MathCountsOf(const CallName& name, bool option, DType dtype, int terms);

}  // namespace tilebench::ascendc::detail
