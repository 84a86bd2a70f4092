#include "tilebench/chip/timing/detail/core.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace tilebench::detail {

Core::Core(Chip& chip, CoreKind kind, int number, int number_in_kind, TeamLog* log)
    : chip_(chip),
      kind_(kind),
      number_(number),
      number_in_kind_(number_in_kind),
      queue_depth_(chip.constants.scalar.queue_depth),
      log_(log),
      ledger_(chip.ledger ? &*chip.ledger : nullptr),
      path_(chip.critical_path ? &*chip.critical_path : nullptr) {
  queues_.resize(size_t{queue_depth_} * (kPipeCount - 1));
  for (int pipe = 1; pipe < kPipeCount; ++pipe) {
    pipes_[pipe].queue = &queues_[size_t{queue_depth_} * (pipe - 1)];
  }
}

void Core::Start(const ProgramScript& program, Moment start) {
  earlier_programs_ns_ += Finish().ns - program_start_ns_;
  program_start_ns_ = start.ns;
  program_ = &program;
  steps_ = {program.steps.data(), program.steps.size()};
  events_ = program.trace->events.data();
  first_own_step_ = program.first_own_step;
  if (ledger_ != nullptr) {
    owners_.assign(program.lines, {CriticalPath::kNobody, CriticalPath::kNobody});
  }
  ++programs_;
  next_step_ = 0;
  marks_.assign(program.marks, {.ns = kNotYet});
  sent_ns_ = 0;
  const double ready_ns = start.ns + chip_.constants.launch.program_ns;
  Occupy(Pipe::kScalar, kProgramStart, start, ready_ns, ready_ns, 1);
}

bool Core::Run() {
  if (!running()) return false;
  for (bool moved = true; moved;) {
    moved = Issue();
    for (PipeState& pipe : std::span(pipes_).subspan(1)) {
      if (pipe.queued != 0 && !pipe.transferring && Drain(pipe)) moved = true;
    }
  }
  if (next_step_ < steps_.size() || !Idle()) return false;
  startups_ns_ += started_ns_ - program_start_ns_;
  if (sent_ns_ > 0) drains_ns_ += Finish().ns - sent_ns_;
  program_ = nullptr;
  return true;
}

inline bool Core::Issue() {
  PipeState& scalar = state(Pipe::kScalar);
  const std::span<const Step> steps = steps_;
  uint32_t index = next_step_;
  for (; index < steps.size() && !scalar.transferring; ++index) {
    const Step& step = steps[index];
    const double issue_ns = step.issue_ns;
    Moment at = scalar.free;
    if (step.pipe == Pipe::kScalar) {
      if (!Begin(index, scalar, at)) break;
      at = scalar.free;
    } else {
      PipeState& pipe = state(step.pipe);
      if (pipe.queued == queue_depth_) break;
      ++pipe.queued;
      Queued& place = pipe.queue[pipe.tail];
      pipe.tail = pipe.tail + 1 == queue_depth_ ? 0 : pipe.tail + 1;
      at = Later(at, place.at);
      const double lead_ns = step.awaits == 0 ? step.overlap_ns : 0;
      place = {index, {at.ns + issue_ns - lead_ns, at.cause}};
    }
    const double free_ns = at.ns + issue_ns;
    scalar.free = {free_ns, at.cause};
    const uint32_t owner = Book(Pipe::kScalar, index, issue_ns);
    if (path_ != nullptr && ledger_ != nullptr && issue_ns > 0) {
      scalar.free.cause = path_->Add(owner, at, free_ns);
    }
    if (index < first_own_step_) started_ns_ = std::max(started_ns_, free_ns);
  }
  return std::exchange(next_step_, index) != index;
}

inline bool Core::Drain(PipeState& pipe) {
  const uint32_t before = pipe.queued;
  while (pipe.queued != 0 && !pipe.transferring) {
    Queued& next = pipe.queue[pipe.head];
    Moment at = Later(pipe.free, next.at);
    if (!Begin(next.step, pipe, at)) break;
    next.at = at;
    if (++pipe.head == queue_depth_) pipe.head = 0;
    --pipe.queued;
  }
  return pipe.queued != before;
}

[[gnu::always_inline]] inline bool Core::Begin(uint32_t index, PipeState& pipe, Moment& at) {
  const Step& step = steps_[index];
  const double idle_ns = std::max(at.ns, pipe.done.ns);
  if (step.awaits != 0) {
    const Moment mark = marks_[step.awaits];
    if (mark.ns == kNotYet) return false;
    at = Later(at, {mark.ns - step.overlap_ns, mark.cause});
  }
  if (step.drains != 0 && !AwaitPipes(step.drains, step.pipe, at)) return false;
  if (step.kind >= Step::Kind::kBarrierAll) {
    const std::optional<Moment> met = step.kind == Step::Kind::kMeet ? Meet(step, at) : Drained();
    if (!met) return false;
    at = *met;
  }
  if (at.ns > idle_ns) {
    const double waited_ns = at.ns - idle_ns;
    // A Fixpipe waits for the unit flag inside the instruction, which a profiler counts as busy.
    const bool is_busy = step.pipe == Pipe::kFixpipe && step.kind <= Step::Kind::kTransfer;
    is_busy ? void(Book(step.pipe, index, waited_ns)) : BookStall(step.pipe, index, waited_ns);
  }
  switch (step.kind) {
    case Step::Kind::kWork: {
      const double free_ns = at.ns + HoldNs(step, at.ns);
      Occupy(step.pipe, index, at, free_ns, free_ns + step.drain_ns, 1);
      if (step.sets != 0) marks_[step.sets] = {pipe.done.ns, pipe.done.cause};
      return true;
    }
    case Step::Kind::kTransfer:
      BeginTransfer(index, pipe, at);
      break;
    case Step::Kind::kFlag:
      if (step.sets == 0) break;
      marks_[step.sets] = Later(pipe.done, at);
      marks_[step.sets].ns += chip_.flag_delay_ns;
      break;
    case Step::Kind::kBarrier:
      at = Later(pipe.done, at);
      break;
    case Step::Kind::kArrive:
      Arrive(step, Later(pipe.done, at));
      break;
    case Step::Kind::kBarrierAll:
    case Step::Kind::kMeet:
      break;
  }
  pipe.free = at;
  return true;
}

[[gnu::always_inline]] inline bool Core::AwaitPipes(PipeSet pipes, Pipe waiter, Moment& at) {
  Moment done = at;
  for (; pipes != 0; pipes &= pipes - 1) {
    const int index = std::countr_zero(pipes);
    const PipeState& pipe = pipes_[index];
    const bool is_other = index != static_cast<int>(waiter);
    if (is_other && (pipe.queued != 0 || pipe.transferring)) return false;
    done = Later(done, {pipe.done.ns + (is_other ? chip_.flag_delay_ns : 0), pipe.done.cause});
  }
  at = done;
  return true;
}

inline double Core::HoldNs(const Step& step, double start_ns) {
  const PipeState& filler = state(Pipe::kMte2);
  const bool contends = step.pipe == Pipe::kMte1 && filler.scatters_into_l1 &&
                        (filler.transferring || filler.done.ns > start_ns);
  return step.hold_ns * (contends ? 1 + chip_.constants.cube.l1_contention : 1);
}

void Core::Arrive(const Step& step, Moment at) {
  Meeting& meeting = chip_.meetings[program_->meetings[step.item]];
  at.ns += chip_.constants.scalar.cross_flag_ns;
  meeting.complete = Later(meeting.complete, at);
  if (--meeting.missing != 0) return;
  for (const int core : meeting.waiting_cores) {
    chip_.event_queue.push({meeting.complete.ns, core, TimedEvent::Kind::kResume});
  }
}

std::optional<Moment> Core::Drained() const {
  return Idle() ? std::optional(Finish()) : std::nullopt;
}

std::optional<Moment> Core::Meet(const Step& step, Moment at) {
  Meeting& meeting = chip_.meetings[program_->meetings[step.item]];
  if (meeting.missing <= 0) return Later(at, meeting.complete);
  if (std::ranges::find(meeting.waiting_cores, number_) == meeting.waiting_cores.end()) {
    meeting.waiting_cores.push_back(number_);
  }
  return std::nullopt;
}

void Core::BeginTransfer(uint32_t index, PipeState& pipe, Moment at) {
  const Step& step = steps_[index];
  pipe.transferring = true;
  pipe.scatters_into_l1 = step.scatters_into_l1;
  pipe.transfer_step = index;
  pipe.has_sent = false;
  pipe.place = {};
  chip_.event_queue.push({at.ns, number_, TimedEvent::Kind::kBurst, step.pipe});
  // The cores take turns, which makes more streams than the host's prefetcher follows.
  __builtin_prefetch(&program_->transfers[step.item].sharers);
  constexpr size_t kStepsAhead = 4;
  __builtin_prefetch(&steps_[std::min(next_step_ + kStepsAhead, steps_.size() - 1)]);
}

inline TeamLog::Burst Core::Serve(const Transfer& transfer, PipeState& sender) {
  if (chip_.memory == nullptr) return log_->bursts[log_->replayed_bursts++];
  const MemorySystem::Times times =
      chip_.memory->Serve(transfer, number_, sender.place, sender.free.ns);
  const bool is_last = transfer.EndsAt(sender.place);
  if (log_ != nullptr) log_->bursts.emplace_back() = {times, is_last};
  return {times, is_last};
}

void Core::SendBurst(Pipe pipe) {
  PipeState& sender = state(pipe);
  const Step& step = steps_[sender.transfer_step];
  const auto [times, is_last] = Serve(program_->transfers[step.item], sender);
  const int instructions = std::exchange(sender.has_sent, true) ? 0 : 1;
  Occupy(pipe, sender.transfer_step, sender.free, times.free_ns, times.done_ns, instructions);
  sent_ns_ = std::max(sent_ns_, times.free_ns);
  if (!is_last) {
    chip_.event_queue.push({times.free_ns, number_, TimedEvent::Kind::kBurst, pipe});
    return;
  }
  sender.transferring = false;
  if (step.sets != 0) marks_[step.sets] = sender.done;
}

inline const Site& Core::SiteOf(uint32_t step) const {
  static constexpr Site kStart = {.call = "program start"};
  return step == kProgramStart ? kStart : events_[step].site;
}

[[gnu::noinline]] uint32_t Core::LookUpOwner(Pipe pipe, uint32_t step) {
  return CriticalPath::Owner(kind_, pipe, ledger_->IndexOf(SiteOf(step), kind_, pipe));
}

[[gnu::always_inline]] inline uint32_t Core::OwnerOf(Pipe pipe, uint32_t step) {
  if (step == kProgramStart) return LookUpOwner(pipe, step);
  uint32_t& owner = owners_[steps_[step].line][pipe == Pipe::kScalar ? 0 : 1];
  if (owner == CriticalPath::kNobody) owner = LookUpOwner(pipe, step);
  return owner;
}

[[gnu::always_inline]] inline uint32_t Core::Book(Pipe pipe, uint32_t step, double busy_ns) {
  state(pipe).busy_ns += busy_ns;
  if (ledger_ == nullptr) return CriticalPath::Owner(kind_, pipe, 0);
  const uint32_t owner = OwnerOf(pipe, step);
  LineTime& line = (*ledger_)[CriticalPath::LineOf(owner)];
  line.busy_us += busy_ns / kNsPerUs;
  if (IsInStartUp(step)) line.startup_us += busy_ns / kNsPerUs;
  return owner;
}

inline void Core::BookStall(Pipe pipe, uint32_t step, double stall_ns) {
  if (ledger_ == nullptr) return;
  (*ledger_)[CriticalPath::LineOf(OwnerOf(pipe, step))].stall_us += stall_ns / kNsPerUs;
}

[[gnu::always_inline]] inline void Core::Occupy(Pipe pipe, uint32_t step, Moment start,
                                                double free_ns, double done_ns, int instructions) {
  PipeState& worker = state(pipe);
  // Time in which instructions overlap counts once.
  const double from_ns = std::max(start.ns, worker.done.ns);
  const double busy_ns = std::max(worker.done.ns, done_ns) - from_ns;
  const uint32_t owner = Book(pipe, step, busy_ns);
  const uint32_t work = path_ != nullptr ? path_->Add(owner, start, done_ns) : 0;
  worker.free = {free_ns, work};
  worker.done = Later(worker.done, {done_ns, work});
  if (IsInStartUp(step)) started_ns_ = std::max(started_ns_, done_ns);
  if (!chip_.timeline) return;
  chip_.timeline->Add(
      number_, pipe,
      {&SiteOf(step), program_->trace->block, instructions, from_ns, worker.done.ns, busy_ns});
}

bool Core::Idle() const {
  return std::ranges::all_of(
      pipes_, [](const PipeState& pipe) { return pipe.queued == 0 && !pipe.transferring; });
}

Moment Core::Finish() const {
  Moment finish;
  for (const PipeState& pipe : pipes_) finish = Later(finish, Later(pipe.done, pipe.free));
  return finish;
}

void Core::AddTo(CoreTimes& times) const {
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

void Core::AppendSpans(std::vector<Span>& spans) const {
  if (chip_.timeline) chip_.timeline->AppendSpans(number_, kind_, number_in_kind_, spans);
}

}  // namespace tilebench::detail
