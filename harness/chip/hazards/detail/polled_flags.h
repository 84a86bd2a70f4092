#pragma once

#include <span>
#include <vector>

#include "tilebench/chip/hazards/detail/report.h"
#include "tilebench/chip/hazards/detail/sharing.h"

namespace tilebench::hazards {

// The order that comes from one core's polling for another's store.
// The trace has no values, so this takes only a word that the host filled and one store changes.
class PolledFlags {
 public:
  // Warns of each poll that it takes.
  PolledFlags(const Trace& trace, std::span<const ProgramSummary> summaries, Report& report);

  // Whether a poll keeps `b` behind `a`, of another program, or they are that poll and its store.
  [[nodiscard]] bool Precedes(const SharedAccess& a, const SharedAccess& b) const;

 private:
  struct Handover {
    SharedAccess store;
    SharedAccess poll;
    Clock finished;  // of the storing program's work, when it stores
  };

  const Trace& trace_;
  std::span<const ProgramSummary> summaries_;
  std::vector<Handover> handovers_;
};

}  // namespace tilebench::hazards
