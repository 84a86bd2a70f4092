#pragma once

#include <span>

#include "tilebench/chip/hazards/detail/byte_set.h"
#include "tilebench/chip/hazards/detail/report.h"
#include "tilebench/chip/hazards/detail/sharing.h"

namespace tilebench::hazards {

// Which bytes of one allocation have been written, over all the launches of a case.
class Coverage {
 public:
  // Takes one launch's accesses to the allocation, in an order in which they could run, and reports
  // reads of bytes that nothing has written. Returns false if they cannot race: they only read, are
  // all atomic, or write each byte once.
  bool Replay(const Trace& trace, const Allocation& allocation,
              std::span<const SharedAccess> accesses, Report& report);

  // The finding for an output that the launches have left unfinished, if they have.
  [[nodiscard]] std::optional<Finding> Unwritten(std::span<const Trace> traces,
                                                 const Allocation& output) const;
  // The warning for a host that takes such bytes. It may well use only the others.
  [[nodiscard]] std::optional<Finding> Unwritten(const HostRead& read,
                                                 const Allocation& source) const;

 private:
  void CheckRead(const Trace& trace, const Allocation& allocation, const SharedAccess& access,
                 Report& report) const;

  ByteSet written_;  // counted from the start of the allocation
};

}  // namespace tilebench::hazards
