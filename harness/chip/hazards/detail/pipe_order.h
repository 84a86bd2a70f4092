#pragma once

#include <array>
#include <span>
#include <vector>

#include "tilebench/chip/hazards/detail/clock.h"
#include "tilebench/chip/hazards/detail/report.h"
#include "tilebench/chip/hazards/detail/sharing.h"

namespace tilebench::hazards {

// Follows what each pipe of one program knows to be finished, as its flags and barriers are fed in
// issue order, and reports flags that are misused.
class PipeOrder {
 public:
  PipeOrder(const ProgramTrace& program, std::span<const Clock> echoes, ProgramSummary& summary,
            Report& report)
      : program_(program), echoes_(echoes), summary_(summary), report_(report) {}

  // What has finished when the next instruction of `pipe` starts.
  [[nodiscard]] const Clock& Before(Pipe pipe) const { return clocks_[static_cast<int>(pipe)]; }

  // Takes the synchronising event at `time`.
  void Apply(Time time);
  // What `clock` holds has finished before the next instruction of `pipe`.
  void Learn(Pipe pipe, const Clock& clock);
  // Makes `waiter` wait for all that was issued to `pipe` before `time`, as a pair of flags would.
  void Await(Pipe waiter, Pipe pipe, Time time) { Learn(waiter, Drained(pipe, time)); }

  void ReportFlagsLeftSet();

 private:
  struct Flag {
    Time set_at = 0;  // 0 while it is clear
    Clock clock;
  };

  Flag& FlagOf(Pipe from, Pipe to, int id);
  [[nodiscard]] Clock Drained(Pipe pipe, Time time) const;
  void SetFlag(Time time);

  const ProgramTrace& program_;
  std::span<const Clock> echoes_;
  ProgramSummary& summary_;
  Report& report_;
  std::array<Clock, kPipeCount> clocks_{};
  std::array<std::vector<Flag>, kPipeCount * kPipeCount> flags_;  // per pair of pipes, by id
};

}  // namespace tilebench::hazards
