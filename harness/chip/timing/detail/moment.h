#pragma once

#include <cstdint>

namespace tilebench::detail {

// A replay counts in nanoseconds, and reports in microseconds.
constexpr double kNsPerUs = 1000;

// A time, and the piece of work because of which it is no earlier.
struct Moment {
  constexpr Moment(double at_ns = 0, uint32_t work = 0) : ns(at_ns), cause(work) {}
  // Field by field: a processor stalls on one wide load of what two narrow stores have just
  // written. NOLINTBEGIN(modernize-use-equals-default, bugprone-unhandled-self-assignment)
  constexpr Moment(const Moment& other) : ns(other.ns), cause(other.cause) {}
  constexpr Moment& operator=(const Moment& other) {
    ns = other.ns;
    cause = other.cause;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default, bugprone-unhandled-self-assignment)

  double ns;
  uint32_t cause;  // as CriticalPath numbers it; 0 is the start of the launch
};

constexpr Moment Later(const Moment& a, const Moment& b) { return b.ns > a.ns ? b : a; }

}  // namespace tilebench::detail
