#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <span>
#include <tuple>
#include <vector>

#include "tilebench/chip/timing/detail/memory_system.h"
#include "tilebench/chip/timing/detail/script.h"
#include "tilebench/chip/timing/detail/timeline.h"

namespace tilebench::detail {

// Something that involves more than one core, and so must happen in the order of time.
struct TimedEvent {
  enum class Kind : uint8_t { kBurst, kResume, kNextBlock };
  double ns;
  int core;
  Kind kind;
  Pipe pipe = Pipe::kScalar;  // that sends the burst

  // No two events tie, so every standard library's heap gives the same order.
  [[nodiscard]] bool operator>(const TimedEvent& other) const {
    if (ns != other.ns) return ns > other.ns;
    return std::tie(core, kind, pipe) > std::tie(other.core, other.kind, other.pipe);
  }
};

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
  std::vector<Meeting> meetings = {};
  std::priority_queue<TimedEvent, std::vector<TimedEvent>, std::greater<>> event_queue = {};
  std::optional<CriticalPath> critical_path = {};
  std::optional<Timeline> timeline = {};
  std::optional<LineLedger> ledger = {};
};

// One core: a scalar pipe that issues a program's steps into the bounded queues of the other pipes.
// It runs ahead on its own until each pipe needs the memory system, or another core.
class Core {
 public:
  // `number` counts all cores of the replay, and `number_in_kind` those of this kind. `log` is its
  // team's, and may be null.
  Core(Chip& chip, CoreKind kind, int number, int number_in_kind, TeamLog* log);
  Core(Core&&) = default;  // a copy's pipes would point into the original's queues

  void Start(const ProgramScript& program, Moment start);
  void SendBurst(Pipe pipe);
  // Goes as far as it can. True if that ends its program.
  bool Run();

  [[nodiscard]] CoreKind kind() const { return kind_; }
  [[nodiscard]] bool running() const { return program_ != nullptr; }
  // When all that it has begun is done.
  [[nodiscard]] Moment Finish() const;
  // Adds its own times, not yet averaged.
  void AddTo(CoreTimes& times) const;
  // Adds its part of the timeline, if one is kept.
  void AppendSpans(std::vector<Span>& spans) const;

 private:
  static constexpr double kNotYet = -1;
  static constexpr uint32_t kProgramStart = UINT32_MAX;  // in place of a step

  struct Queued {
    uint32_t step = 0;
    Moment at;  // when it was issued; once it has left the queue, when that was
  };
  struct PipeState {
    Moment free;  // it can start the next instruction
    Moment done;  // all that it has started is complete
    double busy_ns = 0;
    Queued* queue = nullptr;  // a ring, in queues_
    uint32_t head = 0;
    uint32_t tail = 0;
    uint32_t queued = 0;
    bool transferring = false;
    bool scatters_into_l1 = false;  // its last transfer does
    uint32_t transfer_step = 0;
    bool has_sent = false;  // a burst of that transfer
    Transfer::Place place;
  };

  PipeState& state(Pipe pipe) { return pipes_[static_cast<int>(pipe)]; }
  // Both go as far as they can, and say whether they moved.
  bool Issue();
  bool Drain(PipeState& pipe);
  // Returns false, having done nothing, if the step must wait. Otherwise moves `at` to its start.
  bool Begin(uint32_t index, PipeState& pipe, Moment& at);
  bool AwaitPipes(PipeSet pipes, Pipe waiter, Moment& at);
  // How long the step holds its pipe if it starts then.
  double HoldNs(const Step& step, double start_ns);
  // When a wait for a meeting, or for all pipes, is over. Nothing if that is not known yet.
  std::optional<Moment> Meet(const Step& step, Moment at);
  [[nodiscard]] std::optional<Moment> Drained() const;
  void Arrive(const Step& step, Moment at);
  void BeginTransfer(uint32_t index, PipeState& pipe, Moment at);
  TeamLog::Burst Serve(const Transfer& transfer, PipeState& sender);
  // Books a step's work from `start`: the pipe is held until `free_ns`, and the result comes at
  // `done_ns`.
  void Occupy(Pipe pipe, uint32_t step, Moment start, double free_ns, double done_ns,
              int instructions);
  // Books time on a pipe, and on the step's line if a ledger is kept. Gives the work's owner, as
  // CriticalPath has it.
  uint32_t Book(Pipe pipe, uint32_t step, double busy_ns);
  void BookStall(Pipe pipe, uint32_t step, double stall_ns);
  // With a ledger. The pipe is the step's own, or the scalar one.
  uint32_t OwnerOf(Pipe pipe, uint32_t step);
  uint32_t LookUpOwner(Pipe pipe, uint32_t step);
  [[nodiscard]] const Site& SiteOf(uint32_t step) const;
  [[nodiscard]] bool IsInStartUp(uint32_t step) const {
    return step == kProgramStart || step < first_own_step_;
  }
  [[nodiscard]] bool Idle() const;

  Chip& chip_;
  CoreKind kind_;
  int number_;
  int number_in_kind_;
  std::array<PipeState, kPipeCount> pipes_;
  std::vector<Queued> queues_;
  uint32_t queue_depth_;
  TeamLog* log_;
  LineLedger* ledger_;  // the chip's, if it keeps one
  CriticalPath* path_;  // likewise
  const ProgramScript* program_ = nullptr;
  std::span<const Step> steps_;    // the program's
  const Event* events_ = nullptr;  // likewise
  uint32_t first_own_step_ = 0;
  // For each of its lines, on the scalar pipe and on the line's own; kNobody until first needed.
  std::vector<std::array<uint32_t, 2>> owners_;
  uint32_t next_step_ = 0;
  LargeVector<Moment> marks_;  // at kNotYet until they are set
  int programs_ = 0;
  double program_start_ns_ = 0;
  double earlier_programs_ns_ = 0;
  double started_ns_ = 0;   // the end of this program's start-up, so far
  double sent_ns_ = 0;      // when its last transfer left
  double startups_ns_ = 0;  // summed over the programs that have ended
  double drains_ns_ = 0;
};

}  // namespace tilebench::detail
