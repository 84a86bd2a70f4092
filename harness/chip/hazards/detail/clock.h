#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tilebench/chip/trace/trace.h"

namespace tilebench::hazards {

// An event's place in its program, counted from 1. Time 0 is before the program.
using Time = uint32_t;

inline const Event& EventAt(const ProgramTrace& program, Time time) {
  return program.events[time - 1];
}

// A vector clock: what is certain to have finished when some instruction starts.
struct Clock {
  // Per pipe: all its instructions up to this time.
  std::array<Time, kPipeCount> done{};
  // This many of the program's waits for other cores. The waits are taken to return in order.
  uint32_t cross_waits = 0;

  Time& operator[](Pipe pipe) { return done[static_cast<int>(pipe)]; }
  Time operator[](Pipe pipe) const { return done[static_cast<int>(pipe)]; }

  void Join(const Clock& other) {
    for (int pipe = 0; pipe < kPipeCount; ++pipe) {
      done[pipe] = std::max(done[pipe], other.done[pipe]);
    }
    cross_waits = std::max(cross_waits, other.cross_waits);
  }
};

// Two accesses to one byte need an order unless both only read it, or both are atomic.
constexpr bool Conflict(Access a, Access b) {
  return a != b || (a != Access::kRead && a != Access::kAtomic);
}

}  // namespace tilebench::hazards
