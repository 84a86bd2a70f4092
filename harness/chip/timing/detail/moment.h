#pragma once

#include <algorithm>
#include <cstdint>

namespace tilebench::detail {

// A replay counts in nanoseconds, and reports in microseconds.
constexpr double kNsPerUs = 1000;

// A time, and the piece of work because of which it is no earlier.
struct Moment {
  double ns = 0;
  // As CriticalPath numbers it; 0 is the start of the launch. With padding after it, a copy would
  // load more than was just stored, and stall.
  uint64_t cause = 0;
};

// Stands in for a Moment in a replay that does not follow the critical path.
struct BareMoment {
  constexpr BareMoment(double ns = 0, uint64_t /*cause*/ = 0) : ns(ns) {}
  constexpr BareMoment(const Moment& moment) : ns(moment.ns) {}

  double ns;
  static constexpr uint64_t cause = 0;  // NOLINT(readability-identifier-naming): as in Moment
};

// Field by field, since a processor stalls on one wide load of what two stores have just written.
constexpr Moment Later(const Moment& a, const Moment& b) {
  return {b.ns > a.ns ? b.ns : a.ns, b.ns > a.ns ? b.cause : a.cause};
}

constexpr BareMoment Later(BareMoment a, BareMoment b) { return std::max(a.ns, b.ns); }

}  // namespace tilebench::detail
