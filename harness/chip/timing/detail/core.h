#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "tilebench/chip/timing/detail/critical_path.h"
#include "tilebench/chip/timing/detail/event_queue.h"
#include "tilebench/chip/timing/detail/memory_system.h"
#include "tilebench/chip/timing/detail/script.h"
#include "tilebench/chip/timing/detail/timeline.h"

namespace tilebench::detail {

struct Meeting {
  int missing = 0;  // signals
  Moment complete;
  std::vector<int> waiting_cores;
};

// All that a team of cores learns from the others, in a launch without cross-core flags. With it,
// the team can be replayed alone.
struct TeamLog {
  struct Burst {
    MemorySystem::Times times;
    bool is_last;  // of its transfer
  };

  double start_ns = 0;
  std::vector<size_t> blocks = {};
  LargeVector<Burst> bursts = {};
  size_t replayed_bursts = 0;
};

// What the cores of one replay share.
struct Chip {
  const TimingConstants& constants;
  MemorySystem* memory;  // null if the answers come from a TeamLog
  double flag_delay_ns;
  EventQueue event_queue;
  std::vector<Meeting> meetings = {};
  CriticalPath critical_path = {};
  std::optional<Timeline> timeline = {};
  std::optional<LineLedger> ledger = {};
};

// One core: a scalar pipe that issues a program's steps into the bounded queues of the other pipes.
// It runs ahead on its own until each pipe needs the memory system, or another core. Its Time is a
// Moment if it adds its work to the chip's critical path, and otherwise a BareMoment.
template <typename Time>
class Core {
 public:
  // `number` counts all cores of the replay, and `number_in_kind` those of this kind. `log` is its
  // team's, and may be null.
  Core(Chip& chip, CoreKind kind, int number, int number_in_kind, TeamLog* log);

  void Start(const ProgramScript& program, Time start);
  void SendBurst(Pipe pipe);
  // Goes as far as it can. True if that ends its program.
  bool Run();

  [[nodiscard]] CoreKind kind() const { return kind_; }
  [[nodiscard]] bool running() const { return program_ != nullptr; }
  // When all that it has begun is done.
  [[nodiscard]] Time Finish() const;
  // Adds its own times, not yet averaged.
  void AddTo(CoreTimes& times) const;
  // Adds its part of the timeline, if one is kept.
  void AppendSpans(std::vector<Span>& spans) const;

 private:
  static constexpr bool kFollowsPath = std::is_same_v<Time, Moment>;
  static constexpr double kNotYet = HUGE_VAL;

  struct Queued {
    const Step* step = nullptr;
    Time at;  // when it was issued; once it has left the queue, when that was
  };
  // This and a LineCost have sizes that a shift can index.
  struct alignas(128) PipeState {
    Time free;  // it can start the next instruction
    Time done;  // all that it has started is complete
    double busy_ns = 0;
    uint32_t head = 0;                 // its first step's place, while it has any queued
    Timeline::Track* track = nullptr;  // null without a timeline
    uint32_t queued = 0;
    bool scatters_into_l1 = false;  // its last transfer does
    bool has_sent = false;          // a burst of that transfer
    const Step* transfer = nullptr;
    Transfer::Place place;
  };
  // What one of the program's lines has cost so far, in ns. Issuing is on the scalar pipe, and the
  // rest on the line's own.
  struct alignas(64) LineCost {
    double busy = 0;
    double stall = 0;
    double startup_issue = 0;
    double startup_busy = 0;
    uint32_t issue_owner = 0;  // as CriticalPath has them
    uint32_t owner = 0;
  };

  PipeState& state(Pipe pipe) { return pipes_[static_cast<int>(pipe)]; }
  // Both go as far as they can. The second says whether it moved.
  void Issue();
  bool Drain(int index);
  // Returns false, having done nothing, if the step must wait. Otherwise moves `at` to its start.
  bool Begin(const Step& step, PipeState& pipe, Time& at);
  bool BeginLinked(const Step& step, PipeState& pipe, Time& at);
  // Moves `at` to when what the step waits for is over. False if that is not known yet.
  bool Await(const Step& step, const PipeState& pipe, Time& at);
  void Work(const Step& step, PipeState& pipe, Time at, double hold_ns);
  void Arrive(const Step& step, Time at);
  bool Meet(const Step& step, Time& at);
  void BeginTransfer(const Step& step, PipeState& pipe, Time at);
  TeamLog::Burst Serve(const Transfer& transfer, PipeState& sender);
  // Books a step's work from `start`: the pipe is held until `free_ns`, and the result comes at
  // `done_ns`.
  void Occupy(const Step& step, PipeState& pipe, bool in_startup, Time start, double free_ns,
              double done_ns, int instructions);
  void Book(const Step& step, PipeState& pipe, bool in_startup, double busy_ns);
  // Books the time for which a step that was ready at `ready_ns` has kept its pipe idle.
  void BookWait(const Step& step, PipeState& pipe, double ready_ns, double start_ns);
  void OpenLines();
  void CloseLines();
  [[nodiscard]] bool IsInStartUp(const Step& step) const { return &step < first_own_step_; }

  std::array<PipeState, kPipeCount> pipes_;
  Chip& chip_;
  CoreKind kind_;
  int number_;
  int number_in_kind_;
  uint32_t queue_depth_;
  double flag_delay_ns_;
  unsigned queueing_ = 0;  // as a PipeSet: those with steps in their queues
  unsigned transferring_ = 0;
  const ProgramScript* program_ = nullptr;
  const Step* next_step_ = nullptr;
  const Step* first_own_step_ = nullptr;
  const Step* steps_end_ = nullptr;
  std::vector<LineCost> lines_;
  std::vector<Time> marks_;  // at kNotYet unless they are set
  TeamLog* log_;
  std::vector<Queued> queues_;
  int programs_ = 0;
  double program_start_ns_ = 0;
  double earlier_programs_ns_ = 0;
  double started_ns_ = 0;   // the end of this program's start-up, so far
  double sent_ns_ = 0;      // when its last transfer left
  double startups_ns_ = 0;  // summed over the programs that have ended
  double drains_ns_ = 0;
};

}  // namespace tilebench::detail
