#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "tilebench/chip/trace/event.h"
#include "tilebench/chip/trace/intervals.h"

// The bytes that a Region covers.
namespace tilebench {

inline Interval Bounds(const Region& region) { return {region.offset, region.end()}; }

// Equal for regions that list the same bytes in the same way; ordered by first byte.
inline auto Geometry(const Region& r) {
  return std::tie(r.offset, r.row_bytes, r.rows, r.row_pitch, r.planes, r.plane_pitch);
}

// Calls visit(Interval) for the region's rows in order, joining rows that lie end to end.
template <typename Visit>
void ForEachRun(const Region& region, const Visit& visit) {
  const bool dense_planes = region.rows == 1 || region.row_pitch == region.row_bytes;
  const int64_t run = dense_planes ? int64_t{region.row_bytes} * region.rows : region.row_bytes;
  if (dense_planes && region.plane_pitch == run) return visit(Bounds(region));
  for (int64_t plane = 0; plane < region.planes; ++plane) {
    for (int64_t row = 0; row < (dense_planes ? 1 : region.rows); ++row) {
      const int64_t begin = region.offset + plane * region.plane_pitch + row * region.row_pitch;
      visit(Interval{begin, begin + run});
    }
  }
}

// A run of bytes that lies in both regions, if there is one. Exact: interleaved rows share none.
std::optional<Interval> SharedBytes(const Region& a, const Region& b);

}  // namespace tilebench
