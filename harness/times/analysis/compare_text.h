#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/times/analysis/compare.h"

namespace tilebench {

// "+5.2%", with "(+3.1% to +7.4%)" after it if there is an interval.
std::string FormatRatio(const std::optional<TimeRatio>& ratio);
// "20", or "20 -> 24"
std::string FormatCounts(double a, double b);
// FormatUs; or "-" for a side that has no launch.
std::string FormatSideUs(double count, double us);
// The totals, their clock and cache state, and the threshold.
std::string FormatTotals(const ProfileComparison& comparison);

// The first `limit` of a list that is in reading order; all of it if `limit` is 0.
template <typename Row>
std::span<const Row> FirstRows(const std::vector<Row>& rows, int64_t limit) {
  return std::span(rows).first(limit > 0 ? std::min<size_t>(limit, rows.size()) : rows.size());
}

// For a pull request, with up to `limit` rows and types.
std::string FormatMarkdown(const ProfileComparison& comparison, int64_t limit = 20);
// Every row.
std::string FormatCsv(const ProfileComparison& comparison);

}  // namespace tilebench
