#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "tilebench/chip/trace/event.h"

namespace tilebench {

// Neighbouring vector instructions of one kind and length.
struct InstructionRun {
  VectorCost cost = VectorCost::kSimple;
  uint8_t element_bytes = 4;
  uint8_t sources = 1;     // that are tensors
  bool is_ragged = false;  // the last repeat is not full
  uint32_t calls = 1;
  uint32_t repeats = 1;       // of each call
  uint32_t barriers = 0;      // among and after the calls
  uint32_t scalar_waits = 0;  // for the vector unit, before the calls
  uint32_t scalar_reads = 0;  // of UB, for the calls' scalars

  auto operator<=>(const InstructionRun&) const = default;
};

// The instructions that one event of a high-level call stands for. Only its time depends on them.
struct CallSequence {
  std::vector<InstructionRun> runs;
  bool in_registers = false;       // they are one loop, with no barrier or wait
  bool fetches_addresses = false;  // their operands lie in a TPipe's buffers

  auto operator<=>(const CallSequence&) const = default;
};

}  // namespace tilebench
