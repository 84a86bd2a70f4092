#pragma once

#include <vector>

#include "tilebench/chip/hazards/detail/core_order.h"
#include "tilebench/chip/hazards/detail/polled_flags.h"
#include "tilebench/chip/hazards/detail/report.h"

namespace tilebench::hazards {

// Reports accesses by two programs that conflict and have no order. All lie in one shared memory.
void CheckCoreRaces(const Trace& trace, const CoreOrder& order, const PolledFlags& flags,
                    std::span<SharedAccess> accesses, Report& report);

}  // namespace tilebench::hazards
