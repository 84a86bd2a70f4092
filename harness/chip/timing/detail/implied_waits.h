#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tilebench/chip/trace/trace.h"

namespace tilebench::detail {

// A bit for each Pipe.
using PipeSet = uint8_t;

// The waits that a program does not spell out, and that the vendor's compiler puts in. It is told
// each instruction in the order of issue.
class ImpliedWaits {
 public:
  // An instruction that has `depth` others behind it in its queue has begun, and is not looked at.
  ImpliedWaits(const Trace& trace, const ProgramTrace& program, size_t depth)
      : trace_(trace), program_(program), depth_(depth) {}

  // The pipes whose earlier work must be done before this instruction begins.
  PipeSet Add(const Event& event);
  // The program has made the scalar unit wait for this pipe.
  void Drained(Pipe pipe) { recent_[static_cast<int>(pipe)].clear(); }

 private:
  const Trace& trace_;
  const ProgramTrace& program_;
  size_t depth_;
  std::array<std::vector<const Event*>, kPipeCount> recent_;  // oldest first
};

}  // namespace tilebench::detail
