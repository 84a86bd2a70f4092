#pragma once

#include <optional>

#include "tilebench/times/analysis/summary.h"

namespace tilebench {

// Nothing if a timed launch in that state has no start.
std::optional<Occupancy> MeasureOccupancy(const Profile& profile, CacheState cache);

}  // namespace tilebench
