#include "tilebench/chip/timing/detail/core.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tilebench::detail {

template <typename Time>
Core<Time>::Core(Chip& chip, CoreKind kind, int number, int number_in_kind, TeamLog* log)
    : chip_(chip),
      kind_(kind),
      number_(number),
      number_in_kind_(number_in_kind),
      queue_depth_(chip.constants.scalar.queue_depth),
      flag_delay_ns_(chip.flag_delay_ns),
      log_(log),
      queues_(size_t{queue_depth_} * kPipeCount) {
  for (int pipe = 0; pipe < kPipeCount && chip.timeline; ++pipe) {
    pipes_[pipe].track = &chip.timeline->TrackOf(number, static_cast<Pipe>(pipe));
  }
}

template <typename Time>
void Core<Time>::Start(const ProgramScript& program, Time start) {
  earlier_programs_ns_ += Finish().ns - program_start_ns_;
  program_start_ns_ = start.ns;
  program_ = &program;
  next_step_ = program.steps.begin();
  first_own_step_ = next_step_ + program.first_own_step;
  steps_end_ = program.steps.end();
  ++programs_;
  marks_.assign(program.marks, {kNotYet});
  sent_ns_ = 0;
  OpenLines();
  const double ready_ns = start.ns + chip_.constants.launch.program_ns;
  Occupy({.line = ProgramScript::kStartLine}, state(Pipe::kScalar), true, start, ready_ns, ready_ns,
         1);
}

template <typename Time>
bool Core<Time>::Run() {
  if (!running()) return false;
  for (bool moved = true; moved;) {
    Issue();
    moved = false;
    for (unsigned pipes = queueing_ & ~transferring_; pipes != 0; pipes &= pipes - 1) {
      if (Drain(std::countr_zero(pipes))) moved = true;
    }
  }
  if (next_step_ != steps_end_ || (queueing_ | transferring_) != 0) return false;
  startups_ns_ += started_ns_ - program_start_ns_;
  if (sent_ns_ > 0) drains_ns_ += Finish().ns - sent_ns_;
  CloseLines();
  program_ = nullptr;
  return true;
}

template <typename Time>
[[gnu::always_inline]] inline void Core<Time>::Issue() {
  PipeState& scalar = state(Pipe::kScalar);
  // A step for an idle pipe skips the queue, unless it matters which pipe the replay moves first.
  const unsigned always_queued = program_->scatters_into_l1 ? ~0U : 0;
  unsigned held = queueing_ | transferring_ | always_queued;
  const Step* step = next_step_;
  const Step* end = (transferring_ & SetOf(Pipe::kScalar)) != 0 ? step : steps_end_;
  Time at = scalar.free;
  double busy_ns = scalar.busy_ns;
  for (; step != end; ++step) {
    const double issue_ns = step->issue_ns;
    const bool is_linked = step->kind >= Step::Kind::kLinkedWork;
    if (step->pipe == Pipe::kScalar) {
      Time start = scalar.free = at;
      scalar.busy_ns = busy_ns;
      if (!Begin(*step, scalar, start)) break;
      at = scalar.free;
      busy_ns = scalar.busy_ns;
      if (is_linked && step->kind == Step::Kind::kTransfer) end = step + 1;
    } else {
      PipeState& pipe = state(step->pipe);
      const bool is_held = (held >> static_cast<int>(step->pipe) & 1) != 0;
      if (is_held && pipe.queued == queue_depth_) break;
      Queued& place = queues_[step->place];
      at = Later(at, place.at);
      Time issued = {at.ns + issue_ns, at.cause};
      if (is_linked) issued.ns -= step->lead_ns;
      if (Time start = Later(pipe.free, issued); !is_held && Begin(*step, pipe, start)) {
        place.at = start;
        if (is_linked) held |= transferring_;
      } else {
        place = {step, issued};
        if (pipe.queued++ == 0) pipe.head = step->place;
        held |= queueing_ |= SetOf(step->pipe);
      }
    }
    Time free = {at.ns + issue_ns, at.cause};
    if constexpr (kFollowsPath) {
      if (chip_.ledger && issue_ns > 0) {
        free.cause = chip_.critical_path.Add(lines_[step->line].issue_owner, at, free.ns);
      }
    }
    at = free;
    busy_ns += issue_ns;
    if (IsInStartUp(*step)) [[unlikely]] {
      lines_[step->line].startup_issue += issue_ns;
      started_ns_ = std::max(started_ns_, free.ns);
    }
  }
  scalar.free = at;
  scalar.busy_ns = busy_ns;
  next_step_ = step;
}

template <typename Time>
[[gnu::always_inline]] inline bool Core<Time>::Drain(int index) {
  PipeState& pipe = pipes_[index];
  const uint32_t before = pipe.queued;
  do {
    Queued& next = queues_[pipe.head];
    Time at = Later(pipe.free, next.at);
    if (!Begin(*next.step, pipe, at)) break;
    next.at = at;
    if (++pipe.head == (index + 1) * queue_depth_) pipe.head -= queue_depth_;
  } while (--pipe.queued != 0 && (transferring_ >> index & 1) == 0);
  if (pipe.queued == 0) queueing_ &= ~(1 << index);
  return pipe.queued != before;
}

template <typename Time>
[[gnu::always_inline]] inline bool Core<Time>::Begin(const Step& step, PipeState& pipe, Time& at) {
  if (step.kind == Step::Kind::kSet) {
    const Time done = Later(pipe.done, at);
    marks_[step.sets] = {done.ns + flag_delay_ns_, done.cause};
    pipe.free = at;
  } else if (step.kind == Step::Kind::kWait) {
    Time& mark = marks_[step.awaits];
    if (mark.ns > at.ns) {
      if (mark.ns >= kNotYet) return false;
      const double idle_ns = std::max(at.ns, pipe.done.ns);
      lines_[step.line].stall += std::max(mark.ns, idle_ns) - idle_ns;
      at = {mark.ns, mark.cause};
    }
    mark.ns = kNotYet;
    pipe.free = at;
  } else if (step.kind == Step::Kind::kWork) {
    if (step.drains_own) at = Later(at, pipe.done);
    Work(step, pipe, at, step.hold_ns);
  } else {
    Time start = at;  // so that `at` can stay in a register
    if (!BeginLinked(step, pipe, start)) return false;
    at = start;
  }
  return true;
}

template <typename Time>
[[gnu::noinline]] bool Core<Time>::BeginLinked(const Step& step, PipeState& pipe, Time& at) {
  const double ready_ns = at.ns;
  if (!Await(step, pipe, at)) return false;
  if (at.ns > ready_ns) BookWait(step, pipe, ready_ns, at.ns);
  pipe.free = at;
  if (step.kind == Step::Kind::kTransfer) {
    BeginTransfer(step, pipe, at);
  } else if (step.kind == Step::Kind::kArrive) {
    Arrive(step, Later(pipe.done, at));
  } else if (step.kind == Step::Kind::kLinkedWork) {
    const PipeState& filler = state(Pipe::kMte2);
    const bool contends = step.pipe == Pipe::kMte1 && filler.scatters_into_l1 &&
                          ((transferring_ & SetOf(Pipe::kMte2)) != 0 || filler.done.ns > at.ns);
    Work(step, pipe, at, step.hold_ns * (contends ? 1 + chip_.constants.cube.l1_contention : 1));
    if (step.sets != 0) marks_[step.sets] = {pipe.done.ns, pipe.done.cause};
  }
  return true;
}

template <typename Time>
[[gnu::always_inline]] inline bool Core<Time>::Await(const Step& step, const PipeState& pipe,
                                                     Time& at) {
  if (step.kind > Step::Kind::kTransfer) {
    if (step.kind == Step::Kind::kMeet) return Meet(step, at);
    if (step.kind == Step::Kind::kBarrier) at = Later(pipe.done, at);
    if (step.kind != Step::Kind::kBarrierAll) return true;
    at = Finish();
    return (queueing_ | transferring_) == 0;
  }
  if (step.awaits != 0) {
    const Time mark = marks_[step.awaits];
    if (mark.ns >= kNotYet) return false;
    at = Later(at, Time{mark.ns - step.overlap_ns, mark.cause});
  }
  if (step.drains_own) at = Later(at, pipe.done);
  if ((step.drains & (queueing_ | transferring_)) != 0) return false;
  for (unsigned pipes = step.drains; pipes != 0; pipes &= pipes - 1) {
    const Time& done = pipes_[std::countr_zero(pipes)].done;
    at = Later(at, Time{done.ns + flag_delay_ns_, done.cause});
  }
  return true;
}

template <typename Time>
[[gnu::always_inline]] inline void Core<Time>::Work(const Step& step, PipeState& pipe, Time at,
                                                    double hold_ns) {
  const double free_ns = at.ns + hold_ns;
  Occupy(step, pipe, IsInStartUp(step), at, free_ns, free_ns + step.drain_ns, 1);
}

template <typename Time>
void Core<Time>::Arrive(const Step& step, Time at) {
  Meeting& meeting = chip_.meetings[program_->meetings[step.item]];
  meeting.complete =
      Later(meeting.complete, Moment{at.ns + chip_.constants.scalar.cross_flag_ns, at.cause});
  if (--meeting.missing != 0) return;
  for (const int core : meeting.waiting_cores) {
    chip_.event_queue.Push({meeting.complete.ns, core, TimedEvent::Kind::kResume});
  }
}

template <typename Time>
bool Core<Time>::Meet(const Step& step, Time& at) {
  Meeting& meeting = chip_.meetings[program_->meetings[step.item]];
  if (meeting.missing <= 0) {
    at = Later(at, Time(meeting.complete));
  } else if (std::ranges::find(meeting.waiting_cores, number_) == meeting.waiting_cores.end()) {
    meeting.waiting_cores.push_back(number_);
  }
  return meeting.missing <= 0;
}

template <typename Time>
inline void Core<Time>::BeginTransfer(const Step& step, PipeState& pipe, Time at) {
  transferring_ |= SetOf(step.pipe);
  pipe.scatters_into_l1 = step.scatters_into_l1;
  pipe.transfer = &step;
  pipe.has_sent = false;
  pipe.place = {};
  chip_.event_queue.Push({at.ns, number_, TimedEvent::Kind::kBurst, step.pipe});
  // The cores take turns, which makes more streams than the host's prefetcher follows.
  const Transfer* transfer = &program_->transfers[step.item];
  __builtin_prefetch(transfer + 2);
  __builtin_prefetch(transfer + 3);
  if (chip_.memory == nullptr) return;
  chip_.memory->Expect(*transfer);
  if (log_ != nullptr) __builtin_prefetch(log_->bursts.data() + log_->bursts.size() + 4);
}

template <typename Time>
inline TeamLog::Burst Core<Time>::Serve(const Transfer& transfer, PipeState& sender) {
  if (chip_.memory == nullptr) return log_->bursts[log_->replayed_bursts++];
  const MemorySystem::Times times =
      chip_.memory->Serve(transfer, number_, sender.place, sender.free.ns);
  const bool is_last = transfer.EndsAt(sender.place);
  if (log_ != nullptr) log_->bursts.emplace_back() = {times, is_last};
  return {times, is_last};
}

template <typename Time>
void Core<Time>::SendBurst(Pipe pipe) {
  PipeState& sender = state(pipe);
  const Step& step = *sender.transfer;
  const auto [times, is_last] = Serve(program_->transfers[step.item], sender);
  const int instructions = std::exchange(sender.has_sent, true) ? 0 : 1;
  Occupy(step, sender, IsInStartUp(step), sender.free, times.free_ns, times.done_ns, instructions);
  sent_ns_ = std::max(sent_ns_, times.free_ns);
  if (!is_last) {
    chip_.event_queue.Push({times.free_ns, number_, TimedEvent::Kind::kBurst, pipe});
    return;
  }
  transferring_ &= ~SetOf(pipe);
  if (step.sets != 0) marks_[step.sets] = sender.done;
}

template <typename Time>
[[gnu::always_inline]] inline void Core<Time>::Book(const Step& step, PipeState& pipe,
                                                    bool in_startup, double busy_ns) {
  pipe.busy_ns += busy_ns;
  LineCost& line = lines_[step.line];
  line.busy += busy_ns;
  if (in_startup) [[unlikely]] {
    line.startup_busy += busy_ns;
  }
}

template <typename Time>
[[gnu::always_inline]] inline void Core<Time>::BookWait(const Step& step, PipeState& pipe,
                                                        double ready_ns, double start_ns) {
  const double idle_ns = std::max(ready_ns, pipe.done.ns);
  const double waited_ns = std::max(start_ns, idle_ns) - idle_ns;
  // A Fixpipe waits for the unit flag inside the instruction, which a profiler counts as busy.
  if (step.pipe == Pipe::kFixpipe && step.kind <= Step::Kind::kTransfer) {
    Book(step, pipe, IsInStartUp(step), waited_ns);
  } else {
    lines_[step.line].stall += waited_ns;
  }
}

template <typename Time>
[[gnu::always_inline]] inline void Core<Time>::Occupy(const Step& step, PipeState& pipe,
                                                      bool in_startup, Time start, double free_ns,
                                                      double done_ns, int instructions) {
  // Time in which instructions overlap counts once.
  const double from_ns = std::max(start.ns, pipe.done.ns);
  const double until_ns = std::max(pipe.done.ns, done_ns);
  uint32_t work = 0;
  if constexpr (kFollowsPath) {
    work = chip_.critical_path.Add(lines_[step.line].owner, start, done_ns);
  }
  pipe.free = {free_ns, work};
  pipe.done = Later(pipe.done, {done_ns, work});
  Book(step, pipe, in_startup, until_ns - from_ns);
  if (in_startup) [[unlikely]] {
    started_ns_ = std::max(started_ns_, done_ns);
  }
  if (pipe.track == nullptr ||
      chip_.timeline->Absorb(pipe.track->last, instructions, until_ns, until_ns - from_ns)) {
    return;
  }
  chip_.timeline->Append(*pipe.track, {program_->lines[step.line].site, program_->trace->block,
                                       instructions, from_ns, until_ns, until_ns - from_ns});
}

template <typename Time>
void Core<Time>::OpenLines() {
  const auto owner = [&](const Site& site, Pipe pipe) {
    return CriticalPath::Owner(kind_, pipe,
                               chip_.ledger ? chip_.ledger->IndexOf(site, kind_, pipe) : 0);
  };
  lines_.clear();
  for (const auto& [site, pipe, issue_ns] : program_->lines) {
    lines_.push_back({.issue_owner = owner(*site, Pipe::kScalar), .owner = owner(*site, pipe)});
  }
}

template <typename Time>
void Core<Time>::CloseLines() {
  if (!chip_.ledger) return;
  for (size_t line = 0; line < lines_.size(); ++line) {
    const LineCost& cost = lines_[line];
    LineTime& issue = (*chip_.ledger)[CriticalPath::LineOf(cost.issue_owner)];
    issue.busy_us += program_->lines[line].issue_ns / kNsPerUs;
    issue.startup_us += cost.startup_issue / kNsPerUs;
    LineTime& own = (*chip_.ledger)[CriticalPath::LineOf(cost.owner)];
    own.busy_us += cost.busy / kNsPerUs;
    own.stall_us += cost.stall / kNsPerUs;
    own.startup_us += cost.startup_busy / kNsPerUs;
  }
}

template <typename Time>
Time Core<Time>::Finish() const {
  Time finish;
  for (const PipeState& pipe : pipes_) finish = Later(finish, Later(pipe.done, pipe.free));
  return finish;
}

template <typename Time>
void Core<Time>::AddTo(CoreTimes& times) const {
  const double finish_ns = Finish().ns;
  ++times.cores;
  times.programs += programs_;
  times.core_us += (earlier_programs_ns_ + finish_ns - program_start_ns_) / kNsPerUs;
  times.startup_us += startups_ns_ / kNsPerUs;
  times.drain_us += drains_ns_ / kNsPerUs;
  times.finish_us.push_back(finish_ns / kNsPerUs);
  for (int pipe = 0; pipe < kPipeCount; ++pipe) {
    times.busy_us[pipe] += pipes_[pipe].busy_ns / kNsPerUs;
  }
}

template <typename Time>
void Core<Time>::AppendSpans(std::vector<Span>& spans) const {
  if (chip_.timeline) chip_.timeline->AppendSpans(number_, kind_, number_in_kind_, spans);
}

template class Core<Moment>;
template class Core<BareMoment>;

}  // namespace tilebench::detail
