#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tilebench/chip/trace/trace.h"

namespace tilebench::detail {

// A bit for each Pipe.
using PipeSet = uint8_t;
constexpr PipeSet SetOf(Pipe pipe) { return 1 << static_cast<int>(pipe); }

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
  void Drained(Pipe pipe) { recent_[static_cast<int>(pipe)].Clear(); }

 private:
  // One pipe's instructions that may not have begun, oldest first.
  struct Recent {
    std::vector<const Event*> events;
    int64_t ub_begin = INT64_MAX;  // bounds on the bytes of UB that they use
    int64_t ub_end = 0;

    void Clear() {
      events.clear();
      ub_begin = INT64_MAX;
      ub_end = 0;
    }
  };

  [[nodiscard]] bool Collides(const Recent& recent, const Region& later) const;

  const Trace& trace_;
  const ProgramTrace& program_;
  size_t depth_;
  std::array<Recent, kPipeCount> recent_;
};

}  // namespace tilebench::detail
