#include "tilebench/chip/timing/detail/replay.h"

#include <algorithm>
#include <span>

#include "tilebench/chip/timing/detail/core.h"

namespace tilebench::detail {
namespace {

// Deals blocks to teams of cores, each to the first team that falls idle, and keeps the
// event queue. A team is one core, or the three of a mixed block.
template <typename Time>
class Dispatcher {
 public:
  // `logs` has one for each team, or none.
  Dispatcher(const Script& script, Chip& chip, int64_t teams, std::span<TeamLog> logs)
      : script_(script), chip_(chip), logs_(logs), team_size_(script.team_size()) {
    std::array<int, kCoreKindCount> counts{};
    cores_.reserve(teams * team_size_);
    for (int number = 0; number < teams * team_size_; ++number) {
      const CoreKind kind = script.programs[number % team_size_].trace->core;
      cores_.emplace_back(chip, kind, number, counts[static_cast<int>(kind)]++, LogOf(number));
    }
  }

  [[nodiscard]] std::span<const Core<Time>> cores() const { return cores_; }
  [[nodiscard]] double dispatched_ns() const { return dispatched_ns_; }
  [[nodiscard]] Time End() const {
    return Later(Time{chip_.constants.launch.base_ns}, FinishOf(cores_));
  }
  // Of the first team to finish last.
  [[nodiscard]] TeamLog& LastLog() const {
    const auto finish_ns = [](const Core<Time>& core) { return core.Finish().ns; };
    return *LogOf(std::ranges::max_element(cores_, {}, finish_ns) - cores_.begin());
  }

  // Ends when nothing more can happen, which a deadlock only brings sooner. False after one.
  bool Run() {
    // The teams start one after another.
    const TimingConstants::Launch& launch = chip_.constants.launch;
    dispatched_ns_ = launch.base_ns;
    for (int leader = 0; leader < cores_.size(); leader += team_size_) {
      for (const Core<Time>& core : Team(leader)) {
        dispatched_ns_ +=
            core.kind() == CoreKind::kCube ? launch.cube_core_ns : launch.vector_core_ns;
      }
      if (!logs_.empty()) LogOf(leader)->start_ns = dispatched_ns_;
      StartNextBlock(leader, {dispatched_ns_});
    }
    return Continue();
  }

  // For one team: runs the blocks of its log again.
  void Repeat() {
    repeats_ = true;
    StartNextBlock(0, {logs_[0].start_ns});
    Continue();
  }

 private:
  bool Continue() {
    for (TimedEvent next{}; chip_.event_queue.Pop(next);) {
      if (next.kind == TimedEvent::Kind::kNextBlock) {
        StartNextBlock(next.core, FinishOf(Team(next.core)));
        continue;
      }
      if (next.kind == TimedEvent::Kind::kBurst) cores_[next.core].SendBurst(next.pipe);
      Advance(next.core);
    }
    return std::ranges::none_of(cores_, &Core<Time>::running);
  }

  static Time FinishOf(std::span<const Core<Time>> cores) {
    Time finish;
    for (const Core<Time>& core : cores) finish = Later(finish, core.Finish());
    return finish;
  }

  [[nodiscard]] TeamLog* LogOf(int core) const {
    return logs_.empty() ? nullptr : &logs_[core / team_size_];
  }
  std::span<Core<Time>> Team(int leader) { return std::span(cores_).subspan(leader, team_size_); }

  void StartNextBlock(int leader, Time start) {
    TeamLog* log = LogOf(leader);
    if (next_block_ == (repeats_ ? log->blocks.size() : script_.block_starts.size() - 1)) return;
    const size_t block = repeats_ ? log->blocks[next_block_] : next_block_;
    ++next_block_;
    const size_t first = script_.block_starts[block];
    if (log != nullptr && !repeats_) {
      if (log->blocks.empty()) log->bursts.reserve(script_.programs[first].transfers.size());
      log->blocks.push_back(block);
    }
    const int size = std::min<int>(script_.block_starts[block + 1] - first, team_size_);
    for (int i = 0; i < size; ++i) cores_[leader + i].Start(script_.programs[first + i], start);
    for (int i = 0; i < size; ++i) Advance(leader + i);
  }

  void Advance(int core) {
    if (!cores_[core].Run()) return;
    const int leader = core - core % team_size_;
    if (std::ranges::any_of(Team(leader), &Core<Time>::running)) return;
    chip_.event_queue.Push({FinishOf(Team(leader)).ns, leader, TimedEvent::Kind::kNextBlock});
  }

  const Script& script_;
  Chip& chip_;
  std::span<TeamLog> logs_;
  int team_size_;
  bool repeats_ = false;
  std::vector<Core<Time>> cores_;
  size_t next_block_ = 0;
  double dispatched_ns_ = 0;
};

template <typename Time>
std::array<CoreTimes, kCoreKindCount> MeanTimes(std::span<const Core<Time>> cores) {
  std::array<CoreTimes, kCoreKindCount> kinds;
  for (const Core<Time>& core : cores) core.AddTo(kinds[static_cast<int>(core.kind())]);
  for (CoreTimes& times : kinds) {
    if (times.cores == 0) continue;
    times.core_us /= times.cores;
    times.startup_us /= times.programs;
    times.drain_us /= times.programs;
    for (double& busy_us : times.busy_us) busy_us /= times.cores;
  }
  return kinds;
}

// Fills in all of `timing` but the critical path and the lines.
template <typename Time>
void RunLaunch(Dispatcher<Time>& dispatcher, const Chip& chip, LaunchTiming& timing) {
  timing.completed &= dispatcher.Run();
  timing.duration_us = dispatcher.End().ns / kNsPerUs;
  timing.dispatch_us = dispatcher.dispatched_ns() / kNsPerUs;
  timing.core_times = MeanTimes(dispatcher.cores());
  if (chip.timeline) timing.timeline.reserve(chip.timeline->size());
  for (const Core<Time>& core : dispatcher.cores()) core.AppendSpans(timing.timeline);
}

// Replays the team that finished last, now with a critical path. Its lines take the numbers that
// they have in the chip's ledger.
void AttributeByTeam(const Script& script, Chip& chip, TeamLog& log, bool by_line,
                     LaunchTiming& timing) {
  Chip alone{chip.constants, nullptr, chip.flag_delay_ns, EventQueue(script.team_size())};
  if (by_line) alone.ledger = chip.ledger.value_or(LineLedger());
  Dispatcher<Moment> dispatcher(script, alone, 1, {&log, 1});
  dispatcher.Repeat();
  alone.critical_path.Attribute(dispatcher.End(), timing.core_times,
                                chip.ledger ? &*chip.ledger : nullptr);
}

}  // namespace

// Only one chain of work turns out to be critical, and following them all takes a third of the time
// and most of the memory. Without cross-core flags, the chain stays within one team.
LaunchTiming Replay(const Script& script, const Device& device, L2Cache* l2,
                    const TimingOptions& options, bool gives_lines) {
  const TimingConstants& constants = *device.timing;
  const int64_t teams = script.blocks_at_once;
  const int64_t cores = teams * script.team_size();
  LaunchTiming timing{.traffic = script.traffic, .completed = script.completed};
  MemorySystem memory(constants, l2, timing.traffic);
  Chip chip{constants, &memory, constants.scalar.flag_delay_cycles * kNsPerUs / device.clock_mhz,
            EventQueue(cores)};
  for (const int quorum : script.quorums) chip.meetings.push_back({.missing = quorum});
  if (options.timeline_spans > 0) chip.timeline.emplace(options.timeline_spans, cores);
  constexpr int64_t kFewestTeamsToLog = 4;
  const bool keeps_logs = script.quorums.empty() && teams >= kFewestTeamsToLog;
  if (options.by_line && (gives_lines || !keeps_logs)) chip.ledger.emplace();

  if (keeps_logs) {
    std::vector<TeamLog> logs(teams);
    Dispatcher<BareMoment> dispatcher(script, chip, teams, logs);
    RunLaunch(dispatcher, chip, timing);
    AttributeByTeam(script, chip, dispatcher.LastLog(), options.by_line, timing);
  } else {
    Dispatcher<Moment> dispatcher(script, chip, teams, {});
    RunLaunch(dispatcher, chip, timing);
    chip.critical_path.Attribute(dispatcher.End(), timing.core_times,
                                 chip.ledger ? &*chip.ledger : nullptr);
  }
  if (chip.ledger && gives_lines) timing.lines = std::move(*chip.ledger).Means(timing.core_times);
  return timing;
}

}  // namespace tilebench::detail
