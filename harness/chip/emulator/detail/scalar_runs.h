#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/chip/emulator/detail/trace_writer.h"

namespace tilebench {

// Merges the scalar accesses between two other instructions into few events. A run is one place in
// the kernel's code walking one array, forwards, backwards or by a stride, and is one event with
// one region. A loop's runs grow side by side, and stand in the trace in the order in which they
// began.
class ScalarRuns {
 public:
  struct Step {
    const void* origin;  // tells places in the code apart; null if the compiler did not
    Region element;
    uint32_t words;  // what it adds to the event's m
    double cycles;   // and to its scalar_cycles
  };

  explicit ScalarRuns(TraceWriter& trace) : trace_(trace) {}

  // Adds the access to an open run's event, if there is one that it continues.
  bool Continue(const Step& access);
  // Opens a run for the trace's last event, which holds this access alone.
  void Open(const Step& access);
  [[nodiscard]] bool empty() const { return open_.empty(); }
  void CloseAll() { open_.clear(); }

 private:
  struct Run {
    const void* origin;
    uint32_t index;  // of its event
    Event* event;    // while a run is open, events move only before an Open
    Region* region;
    double cycles;    // the event's float would lose small additions
    bool may_stride;  // a second element may set the pitch
  };

  static bool SamePlace(const Run& run, const Step& access);
  void Charge(Run& run, const Step& access);
  // Whether the run now stands for the element too.
  static bool Extend(const Run& run, const Region& element, bool guess_stride);

  TraceWriter& trace_;
  std::vector<Run> open_;  // oldest first
};

}  // namespace tilebench
