#pragma once

#include <array>
#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/sync.h"

namespace tilebench::ascendc::detail {

// Who holds the 8 hardware flags of each pair of pipes. Queues take theirs from the same stock as
// AllocEventID, so an id that a kernel picks by itself can be one that a queue has raised. The
// trace keeps a queue's flags apart all the same, under ids of their own.
class EventIds {
 public:
  // The lowest id that is not allocated.
  [[nodiscard]] int Fetch(const Site& site, Handover pipes) const;
  void Mark(Handover pipes, int id, bool allocated);
  // Releases every id but the first `kept` from the cube to MTE1.
  void ReleaseAll(int kept);

  // For the flag that an EnQue or else a FreeTensor raises. Returns the id, or -1 for none.
  int TakeForQueue(const Site& site, Handover pipes, bool is_enqueued);
  void ReturnFromQueue(Handover pipes, int id);

  // The kernel's own SetFlag and WaitFlag.
  void NoteSet(const Site& site, Handover pipes, int id);
  void NoteWait(Handover pipes, int id) { Of(pipes).raised &= ~(1 << id); }

 private:
  // A bit for each id.
  struct Stock {
    uint8_t allocated = 0;
    uint8_t raised = 0;    // by the kernel
    uint8_t enqueued = 0;  // raised by an EnQue
    uint8_t freed = 0;     // raised by a FreeTensor
  };

  Stock& Of(Handover pipes) { return stocks_[Pack(pipes.from, pipes.to)]; }

  std::array<Stock, size_t{PIPE_ALL + 1} * kPipeCount + 1> stocks_{};
};

}  // namespace tilebench::ascendc::detail
