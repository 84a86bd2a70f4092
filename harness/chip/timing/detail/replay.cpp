#include "tilebench/chip/timing/detail/replay.h"

#include <algorithm>
#include <span>

#include "tilebench/chip/timing/detail/core.h"

namespace tilebench::detail {
namespace {

// Deals blocks to teams of cores, each to the first team that falls idle, and keeps the
// event queue. A team is one core, or the three of a mixed block.
class Dispatcher {
 public:
  Dispatcher(const Script& script, Chip& chip) : script_(script), chip_(chip) {
    if (script.programs.empty()) return;
    team_size_ = script.block_starts[1];
    std::array<int, kCoreKindCount> counts{};
    cores_.reserve(script.blocks_at_once * team_size_);
    for (int number = 0; number < script.blocks_at_once * team_size_; ++number) {
      const CoreKind kind = script.programs[number % team_size_].trace->core;
      cores_.emplace_back(chip, kind, number, counts[static_cast<int>(kind)]++);
    }
  }

  [[nodiscard]] std::span<const Core> cores() const { return cores_; }
  [[nodiscard]] double dispatched_ns() const { return dispatched_ns_; }

  // Ends when nothing more can happen, which a deadlock only brings sooner. False after one.
  bool Run() {
    // The teams start one after another.
    const TimingConstants::Launch& launch = chip_.constants.launch;
    dispatched_ns_ = launch.base_ns;
    for (int leader = 0; leader < cores_.size(); leader += team_size_) {
      for (const Core& core : Team(leader)) {
        dispatched_ns_ +=
            core.kind() == CoreKind::kCube ? launch.cube_core_ns : launch.vector_core_ns;
      }
      StartNextBlock(leader, {dispatched_ns_});
    }
    while (!chip_.event_queue.empty()) {
      const TimedEvent next = chip_.event_queue.top();
      chip_.event_queue.pop();
      if (next.kind == TimedEvent::Kind::kNextBlock) {
        StartNextBlock(next.core, FinishOf(Team(next.core)));
        continue;
      }
      if (next.kind == TimedEvent::Kind::kBurst) cores_[next.core].SendBurst(next.pipe);
      Advance(next.core);
    }
    return std::ranges::none_of(cores_, &Core::running);
  }

  static Moment FinishOf(std::span<const Core> cores) {
    Moment finish;
    for (const Core& core : cores) finish = Later(finish, core.Finish());
    return finish;
  }

 private:
  std::span<Core> Team(int leader) { return std::span(cores_).subspan(leader, team_size_); }

  void StartNextBlock(int leader, Moment start) {
    if (next_block_ + 1 == script_.block_starts.size()) return;
    const size_t first = script_.block_starts[next_block_];
    const int size = std::min<int>(script_.block_starts[++next_block_] - first, team_size_);
    for (int i = 0; i < size; ++i) cores_[leader + i].Start(script_.programs[first + i], start);
    for (int i = 0; i < size; ++i) Advance(leader + i);
  }

  void Advance(int core) {
    if (!cores_[core].Run()) return;
    const int leader = core - core % team_size_;
    if (std::ranges::any_of(Team(leader), &Core::running)) return;
    chip_.event_queue.push({FinishOf(Team(leader)).ns, leader, TimedEvent::Kind::kNextBlock});
  }

  const Script& script_;
  Chip& chip_;
  std::vector<Core> cores_;
  int team_size_ = 1;
  size_t next_block_ = 0;
  double dispatched_ns_ = 0;
};

std::array<CoreTimes, kCoreKindCount> MeanTimes(std::span<const Core> cores) {
  std::array<CoreTimes, kCoreKindCount> kinds;
  for (const Core& core : cores) core.AddTo(kinds[static_cast<int>(core.kind())]);
  for (CoreTimes& times : kinds) {
    if (times.cores == 0) continue;
    times.core_us /= times.cores;
    times.startup_us /= times.programs;
    times.drain_us /= times.programs;
    for (double& busy_us : times.busy_us) busy_us /= times.cores;
  }
  return kinds;
}

}  // namespace

LaunchTiming Replay(const Script& script, const Device& device, L2Cache* l2,
                    const TimingOptions& options) {
  const TimingConstants& constants = *device.timing;
  LaunchTiming timing{.traffic = script.traffic};
  size_t steps = 0;
  for (const ProgramScript& program : script.programs) steps += program.steps.size();
  Chip chip{constants, MemorySystem(constants, l2, timing.traffic),
            constants.scalar.flag_delay_cycles * kNsPerUs / device.clock_mhz,
            CriticalPath(steps * (options.by_line ? 2 : 1))};
  for (const int quorum : script.quorums) chip.meetings.push_back({.missing = quorum});
  Dispatcher dispatcher(script, chip);
  if (options.timeline_spans > 0) {
    chip.timeline.emplace(options.timeline_spans, dispatcher.cores().size());
  }

  if (options.by_line) chip.ledger.emplace();
  timing.completed = dispatcher.Run() && script.completed;

  const Moment end = Later({constants.launch.base_ns}, Dispatcher::FinishOf(dispatcher.cores()));
  timing.duration_us = end.ns / kNsPerUs;
  timing.dispatch_us = dispatcher.dispatched_ns() / kNsPerUs;
  timing.core_times = MeanTimes(dispatcher.cores());
  chip.critical_path.Attribute(end, timing.core_times, chip.ledger ? &*chip.ledger : nullptr);
  if (chip.ledger) timing.lines = std::move(*chip.ledger).Means(timing.core_times);
  if (chip.timeline) timing.timeline.reserve(chip.timeline->size());
  for (const Core& core : dispatcher.cores()) core.AppendSpans(timing.timeline);
  return timing;
}

}  // namespace tilebench::detail
