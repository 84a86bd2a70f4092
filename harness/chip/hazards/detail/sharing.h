#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tilebench/chip/hazards/detail/clock.h"

namespace tilebench::hazards {

// Which memory of a launch can change under a program's feet. Reads of anything else are safe.
class Sharing {
 public:
  static constexpr int kNone = -1;

  explicit Sharing(const Trace& trace);

  // A number for the shared memory that `program`'s region lies in, or kNone. The allocations come
  // first, under their own indices; then, if a cube core writes into UBs, each program's UB.
  [[nodiscard]] int MemoryOf(int program, const Region& region) const;
  [[nodiscard]] int memory_count() const;
  [[nodiscard]] bool shares_ub() const { return shares_ub_; }

 private:
  const Trace* trace_;
  std::vector<bool> constant_;  // per allocation: filled by the host, and not written here
  bool shares_ub_ = false;
};

struct SharedAccess {
  const Region* region;
  int memory;
  int program;
  Time time;
  Pipe pipe;
  uint32_t cross_waits;  // those certain to have returned when it starts
};

// The setting of a cross-core flag.
struct Signal {
  Time time;
  Clock clock;
};

// A flush of the scalar unit's data cache.
struct CacheFlush {
  SharedAccess point;             // with no region
  std::optional<int64_t> offset;  // in the line; none for every line
};

// What other programs can see of one program, in issue order.
struct ProgramSummary {
  LargeVector<SharedAccess> accesses;
  std::vector<Signal> signals;
  std::vector<Time> waits;  // for cross-core flags
  std::vector<CacheFlush> flushes;
};

}  // namespace tilebench::hazards
