#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/chip/device/device.h"
#include "tilebench/chip/timing/detail/implied_waits.h"
#include "tilebench/chip/timing/detail/memory_system.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/chip/trace/trace.h"

namespace tilebench::detail {

// An event with everything worked out that does not depend on when it runs.
struct Step {
  enum class Kind : uint8_t {
    kWork,        // takes hold_ns and drain_ns
    kSet,         // a mark, once the pipe's earlier work is done
    kWait,        // for a mark, which it clears
    kLinkedWork,  // work that has a mark, `drains` or a lead, or that contends for L1
    kTransfer,    // linked work that takes as long as the memory system says
    kBarrier,     // on its own pipe
    kArrive,      // at its meeting, once the pipe's earlier work is done
    kBarrierAll,  // always on the scalar pipe
    kMeet,        // waits until its meeting is complete
  };

  Kind kind = Kind::kWork;
  Pipe pipe = Pipe::kScalar;
  PipeSet drains = 0;  // the other pipes whose earlier work it waits for
  bool drains_own : 1 = false;
  bool scatters_into_l1 : 1 = false;
  uint32_t place = 0;  // in the core's queues, which are rings that lie pipe after pipe
  // As Marks numbers them; 0 stands for none.
  uint32_t awaits = 0;
  uint32_t sets = 0;
  uint32_t item = 0;   // which of the program's transfers, or of its meetings
  uint32_t line = 0;   // which of its lines
  float issue_ns = 0;  // on the scalar pipe
  float hold_ns = 0;
  float drain_ns = 0;
  // How long before the end of its issue it may start: a sequence does with its first instruction.
  float lead_ns = 0;
  float overlap_ns = 0;  // likewise before its awaited mark, as with the unit flag
};

// What the steps of one source line on one pipe are booked to.
struct ScriptLine {
  const Site* site;
  Pipe pipe;
  double issue_ns = 0;  // of them all, on the scalar pipe
};

struct ProgramScript {
  static constexpr uint32_t kStartLine = 0;

  const ProgramTrace* trace = nullptr;
  SharedVector<Step> steps;  // one per event
  LargeVector<Transfer> transfers;
  std::vector<uint32_t> meetings;  // as the launch numbers them
  uint32_t first_own_step = 0;     // the first transfer of its own data; 0 if there is none
  uint32_t marks = 1;              // one past the last
  SharedVector<ScriptLine> lines;
  bool scatters_into_l1 = false;  // any of its steps does
};

// What the cold and the warm replay of a launch have in common. The trace must outlive it.
struct Script {
  std::vector<ProgramScript> programs;
  std::vector<size_t> block_starts;  // each block's first program, and then the count of them all
  int64_t blocks_at_once = 0;
  // A meeting is one round of a cross-core flag. This is how many signals complete each.
  std::vector<int> quorums;
  Traffic traffic;     // but for L2's and memory's part
  int64_t gm_end = 0;  // one past the last byte of GM that is transferred
  bool completed = true;

  // The programs of a block.
  [[nodiscard]] int team_size() const { return programs.empty() ? 1 : block_starts[1]; }
};

Script WriteScript(const Trace& trace, const Device& device);

}  // namespace tilebench::detail
