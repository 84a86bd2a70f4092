#pragma once

#include <span>

#include "tilebench/chip/hazards/detail/core_order.h"
#include "tilebench/chip/hazards/detail/report.h"

namespace tilebench::hazards {

// A cross-core flag is a counter in each core that may wait for it. It rises once all the senders
// have signalled, and falls with each wait. This reports counters that can pass their limit, and
// those that are left raised.
void CheckCrossCounters(const Trace& trace, const CoreOrder& order,
                        std::span<const ProgramSummary> summaries, Report& report);

}  // namespace tilebench::hazards
