#include "tilebench/chip/timing/timing.h"

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/timing/detail/replay.h"

namespace tilebench {
namespace {

// The pipe with the most time in one of CoreTimes' lists. Its share is that time itself.
PipeShare LongestIn(const LaunchTiming& timing, std::array<double, kPipeCount> CoreTimes::*list) {
  PipeShare longest;
  for (int kind = 0; kind < kCoreKindCount; ++kind) {
    for (int pipe = 0; pipe < kPipeCount; ++pipe) {
      const double us = (timing.core_times[kind].*list)[pipe];
      if (us > longest.share) longest = {static_cast<CoreKind>(kind), static_cast<Pipe>(pipe), us};
    }
  }
  return longest;
}

// The launches of a case share one arena.
int64_t TensorBytes(std::span<const Trace> launches) {
  if (launches.empty()) return 0;
  int64_t bytes = 0;
  for (const Allocation& tensor : launches.front().allocations) bytes += tensor.bytes;
  return bytes;
}

// Whether launches that have just run from an empty `l2` would miss on every line again. They do if
// they use each line once, and so many lines that each is evicted before its turn comes round. The
// margin is one burst, since evictions wait for a burst's end.
bool LeavesNothingOfUse(const detail::L2Cache& l2, int64_t cache_lines,
                        const TimingConstants& chip) {
  return l2.uses() == 0 ||
         (!l2.reused() && l2.uses() > cache_lines + chip.memory.requests_in_flight);
}

}  // namespace

double Traffic::l2_hit_rate() const {
  return l2_hit_bytes == 0 ? 0 : static_cast<double>(l2_hit_bytes) / (l2_hit_bytes + l2_miss_bytes);
}

PipeShare LaunchTiming::BusiestPipe() const {
  PipeShare busiest = LongestIn(*this, &CoreTimes::busy_us);
  if (busiest.share > 0) busiest.share /= on(busiest.core).core_us;
  return busiest;
}

PipeShare LaunchTiming::CriticalPipe() const {
  PipeShare critical = LongestIn(*this, &CoreTimes::critical_us);
  if (critical.share > 0) critical.share /= duration_us;
  return critical;
}

CaseTiming TimeLaunches(std::span<const Trace> launches, const Device& device,
                        const TimingOptions& options) {
  std::vector<detail::Script> scripts;
  int64_t gm_end = 0;
  for (const Trace& trace : launches) {
    gm_end = std::max(gm_end, scripts.emplace_back(detail::WriteScript(trace, device)).gm_end);
  }
  const int64_t line_bytes = device.timing->memory.request_bytes;
  const int64_t cache_lines = device.timing->on_chip.cache_bytes / line_bytes;
  const auto replay_all = [&](detail::L2Cache* l2, bool gives_lines) {
    std::vector<LaunchTiming> timings;
    timings.reserve(scripts.size());
    for (const detail::Script& script : scripts) {
      timings.push_back(Replay(script, device, l2, options, gives_lines));
    }
    return timings;
  };

  detail::L2Cache l2(cache_lines, CeilDiv(gm_end, line_bytes));
  CaseTiming timing;
  if (TensorBytes(launches) <= device.timing->on_chip.cache_bytes) {
    // If nothing is evicted, the warm replay only hits, and need not wait for the cold one.
    ParallelFor(2, [&](int64_t cold) {
      (cold ? timing.cold : timing.warm) = replay_all(cold ? &l2 : nullptr, cold == 0);
    });
    if (!l2.evicted()) return timing;
  } else {
    timing.cold = replay_all(&l2, true);
  }
  timing.warm =
      LeavesNothingOfUse(l2, cache_lines, *device.timing) ? timing.cold : replay_all(&l2, true);
  for (LaunchTiming& cold : timing.cold) cold.lines.clear();  // only the warm ones have any
  return timing;
}

LaunchClock::LaunchClock(const Device& device, int64_t arena_bytes) : device_(device) {
  const int64_t line_bytes = device.timing->memory.request_bytes;
  l2_ = std::make_shared<detail::L2Cache>(device.timing->on_chip.cache_bytes / line_bytes,
                                          CeilDiv(arena_bytes, line_bytes));
}

double LaunchClock::DurationOf(const Trace& launch) {
  return Replay(detail::WriteScript(launch, device_), device_, l2_.get(), {}).duration_us;
}

size_t LongestLaunch(std::span<const LaunchTiming> launches) {
  return std::ranges::max_element(launches, {}, &LaunchTiming::duration_us) - launches.begin();
}

double TotalMicroseconds(std::span<const LaunchTiming> launches) {
  double total = 0;
  for (const LaunchTiming& launch : launches) total += launch.duration_us;
  return total;
}

}  // namespace tilebench
