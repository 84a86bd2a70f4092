#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tilebench/chip/hazards/detail/sharing.h"

namespace tilebench::hazards {

// The order that cross-core flags put on the programs of one launch.
class CoreOrder {
 public:
  CoreOrder(const Trace& trace, std::span<const ProgramSummary> summaries);

  // Whether `a` is certain to be over when `b`, of another program, starts.
  [[nodiscard]] bool Precedes(const SharedAccess& a, const SharedAccess& b) const;

  // What a program, after that many of its waits, knows to be over in another or in itself.
  [[nodiscard]] Clock Knows(int program, uint32_t waits, int other) const;

  // For each of a program's waits: how much of its own work is then over, because its own signal is
  // among those awaited, or because another core answers it.
  [[nodiscard]] std::vector<Clock> Echoes(int program) const;

  // Every access, in one of the orders in which the launch could run. It leaves out whatever
  // follows a wait that never returns.
  [[nodiscard]] const std::vector<std::span<const SharedAccess>>& schedule() const {
    return schedule_;
  }

 private:
  // A Clock for each program of a group. Null stands for knowing nothing.
  using Knowledge = std::shared_ptr<const std::vector<Clock>>;
  class Resolver;

  const Trace& trace_;
  // Flags pass only within runs of this many programs: a block, or the whole launch.
  int group_size_;
  std::vector<std::vector<Knowledge>> known_;  // per program, after each number of its waits
  std::vector<std::span<const SharedAccess>> schedule_;
};

}  // namespace tilebench::hazards
