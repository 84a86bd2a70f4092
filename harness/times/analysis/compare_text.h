#pragma once

#include <optional>
#include <string>

#include "tilebench/times/analysis/compare.h"

namespace tilebench {

// A ratio of times as "+5.2%", or nothing if a side has no time.
std::string FormatChange(std::optional<double> ratio);
// The same, with "(+3.1% to +7.4%)" after it if there is an interval.
std::string FormatRatio(const std::optional<TimeRatio>& ratio);
// The totals, their clock and cache state, and the threshold.
std::string FormatTotals(const ProfileComparison& comparison);

// Every row.
std::string FormatCsv(const ProfileComparison& comparison);

// "name on rank 3"; or just the name, for kNoRank.
std::string OnRank(const std::string& name, int32_t rank);

}  // namespace tilebench
