#pragma once

#include <optional>
#include <span>

#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/timing/detail/banks.h"
#include "tilebench/chip/trace/call_sequence.h"
#include "tilebench/chip/trace/event.h"

namespace tilebench::detail {

// What an instruction takes on its own core, in cycles. The memory system adds to a transfer's.
struct Cost {
  double hold = 0;   // until the pipe can start the next instruction
  double drain = 0;  // from then until the result is there
};

// For any event but a flag or a barrier. It `follows` if a compiler could fuse it with the last.
Cost CostOf(const Event& event, std::span<const Region> regions, const TimingConstants& chip,
            Banks& banks, bool follows = false);

// What the instructions of a high-level call take together, in cycles.
struct SequenceCost {
  Cost vector;
  double later_issue = 0;  // the scalar unit's work after it has issued the first
  // A full queue or a wait holds the scalar unit up until this long before the result is there.
  std::optional<double> release;
};

SequenceCost CostOf(const CallSequence& sequence, const TimingConstants& chip);

constexpr bool MovesData(Opcode opcode) {
  return opcode <= Opcode::kImg2col || opcode == Opcode::kFixpipe;
}

// The side of a transfer that goes through the memory system. Null for any other instruction.
const Region* GlobalSide(const Event& event, std::span<const Region> regions);

// The port of a transfer with this global side.
const TimingConstants::Path& PathOf(const Event& event, std::span<const Region> regions,
                                    const Region& global, const TimingConstants& chip);

}  // namespace tilebench::detail
