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
    kTransfer,    // takes as long as the memory system says
    kFlag,        // sets a mark once the pipe's earlier work is done, or only awaits one
    kBarrier,     // on its own pipe
    kArrive,      // at its meeting, once the pipe's earlier work is done
    kBarrierAll,  // always on the scalar pipe
    kMeet,        // waits until its meeting is complete
  };

  Kind kind = Kind::kWork;
  Pipe pipe = Pipe::kScalar;
  PipeSet drains = 0;  // the pipes whose earlier work it waits for, besides any mark
  bool scatters_into_l1 = false;
  // A mark is one raising of a flag, numbered within its program from 1. 0 stands for none.
  uint32_t awaits = 0;
  uint32_t sets = 0;
  uint32_t item = 0;   // which of the program's transfers, or of its meetings
  uint32_t line = 0;   // steps of a program with the same number have one site and one pipe
  float issue_ns = 0;  // on the scalar pipe
  float hold_ns = 0;
  float drain_ns = 0;
  // How long before its awaited mark it may start, as with the unit flag. If it awaits none, how
  // long before the end of its issue: a sequence starts with its first instruction.
  float overlap_ns = 0;
};

struct ProgramScript {
  const ProgramTrace* trace = nullptr;
  SharedVector<Step> steps;  // one per event
  LargeVector<Transfer> transfers;
  std::vector<uint32_t> meetings;  // as the launch numbers them
  uint32_t first_own_step = 0;     // the first transfer of its own data; 0 if there is none
  uint32_t marks = 1;              // one past the last
  uint32_t lines = 0;              // likewise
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
};

Script WriteScript(const Trace& trace, const Device& device);

}  // namespace tilebench::detail
