#pragma once

#include <span>

#include "tilebench/chip/hazards/detail/core_order.h"
#include "tilebench/chip/hazards/detail/report.h"

namespace tilebench::hazards {

inline constexpr int64_t kCacheLineBytes = 64;

// Whether an access to GM goes through its core's scalar cache.
bool IsCached(const Trace& trace, const SharedAccess& access);
// The whole lines from the region's first byte to its last.
Interval CacheLinesOf(const Region& region);

// Each core's scalar unit reaches GM through a write-back cache that nothing keeps coherent. This
// reports the stores that it hides or undoes, and the loads that it serves from an old line.
// `accesses` are one launch's to one allocation, in an order in which they could run.
void CheckScalarCache(const Trace& trace, const CoreOrder& order,
                      std::span<const ProgramSummary> summaries,
                      std::span<const SharedAccess> accesses, Report& report);

}  // namespace tilebench::hazards
