#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tilebench/chip/device/device.h"
#include "tilebench/chip/trace/trace.h"

namespace tilebench {

// Raised whenever a change to tilebench's code, rather than to a device file, moves modelled times.
// That includes the built-in kernels, and what the kernel compiler counts.
constexpr int kTimingModelVersion = 3;

// Every time here is modelled, in microseconds from the start of its own launch.

// What a profiler reports for one kind of core: means over the cores that ran a program.
struct CoreTimes {
  int cores = 0;  // that ran a program
  int programs = 0;
  double core_us = 0;  // time spent in programs
  // Time inside instructions, stalls on memory included. Waits on flags are not.
  std::array<double, kPipeCount> busy_us{};
  // The part of the launch's critical path that lies on each pipe. Not a mean.
  std::array<double, kPipeCount> critical_us{};
  std::vector<double> finish_us;  // per core
  // Means over the programs, of what each pays however little work it has. The start-up lasts until
  // all is done that was issued before the first transfer of its own data: of anything, that is,
  // but what all programs read. The drain begins when the last transfer has been sent.
  double startup_us = 0;
  double drain_us = 0;

  [[nodiscard]] double busy(Pipe pipe) const { return busy_us[static_cast<int>(pipe)]; }
};

// A pipe of one kind of core, and the fraction of some time that it accounts for.
struct PipeShare {
  CoreKind core = CoreKind::kVector;
  Pipe pipe = Pipe::kScalar;
  double share = 0;
};

// Bytes moved and work done, summed over all cores.
struct Traffic {
  // What instructions moved, as [from][to]. Arithmetic operands are not counted.
  std::array<std::array<int64_t, kSpaceCount>, kSpaceCount> moved{};
  int64_t l2_hit_bytes = 0;  // of reads; those that bypass L2 are neither hits nor misses
  int64_t l2_miss_bytes = 0;
  int64_t memory_read_bytes = 0;   // from HBM, or a DSP's DDR
  int64_t memory_write_bytes = 0;  // to it: write-backs, and writes that bypass L2
  int64_t multiply_adds = 0;       // on the cube or a DSP, as asked for, without padding

  [[nodiscard]] int64_t bytes(Space from, Space to) const {
    return moved[static_cast<int>(from)][static_cast<int>(to)];
  }
  // 0 if nothing was read through L2.
  [[nodiscard]] double l2_hit_rate() const;
};

// A stretch in which one pipe of one core was busy.
struct Span {
  CoreKind core_kind = CoreKind::kVector;
  Pipe pipe = Pipe::kScalar;
  int core = 0;
  int block = 0;
  Site site;                 // of its first instruction
  int64_t instructions = 1;  // more than one where a long timeline was thinned
  double start_us = 0;
  double end_us = 0;
  double busy_us = 0;  // less than its length only where a long timeline was thinned
};

// What one source line costs on one pipe. All but the critical time are means over the cores.
struct LineTime {
  std::string file;  // empty for a program's start, and without the kernel compiler
  int line = 0;
  std::string call;
  CoreKind core = CoreKind::kVector;
  Pipe pipe = Pipe::kScalar;
  double busy_us = 0;
  double stall_us = 0;    // in which the pipe waits there for another
  double startup_us = 0;  // the part of the busy time that lies in programs' start-up
  double critical_us = 0;
};

struct LaunchTiming {
  double duration_us = 0;  // the whole task: dispatch, execution and the completion reply
  std::array<CoreTimes, kCoreKindCount> core_times;
  double dispatch_us = 0;  // until the last core has begun
  Traffic traffic;
  bool completed = true;        // false if the trace was cut short or deadlocks
  std::vector<Span> timeline;   // empty unless asked for
  std::vector<LineTime> lines;  // likewise

  [[nodiscard]] const CoreTimes& on(CoreKind kind) const {
    return core_times[static_cast<int>(kind)];
  }
  // The pipe with the most busy time, and that time over its core's.
  [[nodiscard]] PipeShare BusiestPipe() const;
  // The pipe with the most time on the critical path, and that time over the duration.
  [[nodiscard]] PipeShare CriticalPipe() const;
};

// One timing per launch, in order.
struct CaseTiming {
  std::vector<LaunchTiming> cold;  // starting with an empty L2
  std::vector<LaunchTiming> warm;  // starting with what the same launches left there
};

struct TimingOptions {
  // If not 0, each launch keeps a timeline of about this many spans at most: past that,
  // neighbouring instructions of a pipe merge.
  int64_t timeline_spans = 0;
  bool by_line = false;
};

// Replays a case's launches back to back, cold and then warm. The result depends on the arguments
// alone, and is the same on every host.
CaseTiming TimeLaunches(std::span<const Trace> launches, const Device& device,
                        const TimingOptions& options = {});

namespace detail {
class L2Cache;
}

// Gives the cold times of TimeLaunches one by one, for launches that are not all known yet.
class LaunchClock {
 public:
  // `device` must outlive the clock. No launch reaches past `arena_bytes`.
  LaunchClock(const Device& device, int64_t arena_bytes);

  // In microseconds, after the launches that it was given before.
  double DurationOf(const Trace& launch);

 private:
  const Device& device_;
  std::shared_ptr<detail::L2Cache> l2_;
};

double TotalMicroseconds(std::span<const LaunchTiming> launches);
// Its index. Takes at least one launch.
size_t LongestLaunch(std::span<const LaunchTiming> launches);

}  // namespace tilebench
