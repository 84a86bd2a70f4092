#include "tilebench/chip/hazards/detail/polled_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/hazards/detail/pipe_order.h"
#include "tilebench/chip/hazards/detail/scalar_cache.h"
#include "tilebench/chip/trace/poll.h"

namespace tilebench::hazards {
namespace {

const Event& EventOf(const Trace& trace, const SharedAccess& access) {
  return EventAt(trace.programs[access.program], access.time);
}

bool IsPollOfAFilledWord(const Trace& trace, const SharedAccess& access) {
  const Event& event = EventOf(trace, access);
  return event.opcode == Opcode::kScalar &&
         std::string_view(event.site.call).starts_with(kPollPrefix) &&
         access.region->bytes() == event.element_bytes &&
         (trace.allocations[access.memory].filled() ||
          FirstShared(trace.allocations[access.memory].host_written,
                      {{access.region->offset, access.region->end()}}));
}

// Whether the core flushes every line of `bytes` after `from`, and no later than `to`.
bool Flushes(const ProgramSummary& summary, Interval bytes, Time from, Time to) {
  const auto time_of = [](const CacheFlush& flush) { return flush.point.time; };
  const auto first = std::ranges::upper_bound(summary.flushes, from, {}, time_of);
  const auto last = std::ranges::upper_bound(first, summary.flushes.end(), to, {}, time_of);
  for (int64_t line = bytes.begin; line < bytes.end; line += kCacheLineBytes) {
    const auto drops_line = [&](const CacheFlush& flush) {
      return !flush.offset || RoundDown(*flush.offset, kCacheLineBytes) == line;
    };
    if (std::none_of(first, last, drops_line)) return false;
  }
  return true;
}

// Whether the access, if it is a store, has left its core's cache by `time`.
bool IsInGm(const Trace& trace, const ProgramSummary& summary, const SharedAccess& access,
            Time time) {
  return access.region->access == Access::kRead || !IsCached(trace, access) ||
         Flushes(summary, CacheLinesOf(*access.region), access.time, time);
}

// Whether the access uses no line that its core had cached before `since`.
bool IsFresh(const Trace& trace, const ProgramSummary& summary, const SharedAccess& access,
             Time since) {
  if (!IsCached(trace, access)) return true;
  const Interval lines = CacheLinesOf(*access.region);
  return std::ranges::all_of(summary.accesses, [&](const SharedAccess& earlier) {
    if (earlier.time >= since || earlier.memory != access.memory || !IsCached(trace, earlier)) {
      return true;
    }
    return Flushes(summary, Intersect(lines, CacheLinesOf(*earlier.region)), earlier.time,
                   access.time);
  });
}

// Null unless the launch writes the polled word just once, by a scalar store that reaches GM.
const SharedAccess* OnlyStore(const Trace& trace, std::span<const ProgramSummary> summaries,
                              const SharedAccess& poll) {
  const SharedAccess* store = nullptr;
  for (const ProgramSummary& summary : summaries) {
    for (const SharedAccess& access : summary.accesses) {
      if (access.memory != poll.memory || access.region->access == Access::kRead ||
          !SharedBytes(*access.region, *poll.region)) {
        continue;
      }
      const Event& event = EventOf(trace, access);
      if (store != nullptr || event.opcode != Opcode::kScalar || event.m != 1 ||
          !IsInGm(trace, summary, access, ~Time{0})) {
        return nullptr;
      }
      store = &access;
    }
  }
  return store;
}

// What the scalar unit has waited for. Its own accesses to GM count only up to a barrier.
Clock FinishedBefore(const ProgramTrace& program, Time store) {
  ProgramSummary unused;
  Report reported_elsewhere;
  PipeOrder order(program, {}, unused, reported_elsewhere);
  Time barrier = 0;
  for (Time time = 1; time < store; ++time) {
    const Event& event = EventAt(program, time);
    if (IsSync(event.opcode)) order.Apply(time);
    if (event.opcode == Opcode::kBarrierAll ||
        (event.opcode == Opcode::kBarrier && event.pipe == Pipe::kScalar)) {
      barrier = time;
    }
  }
  Clock finished = order.Before(Pipe::kScalar);
  finished[Pipe::kScalar] = barrier;
  return finished;
}

}  // namespace

PolledFlags::PolledFlags(const Trace& trace, std::span<const ProgramSummary> summaries,
                         Report& report)
    : trace_(trace), summaries_(summaries) {
  for (const ProgramSummary& summary : summaries) {
    // A loop may turn thousands of times, and its first turn stands for all.
    std::set<int64_t> words;
    for (const SharedAccess& poll : summary.accesses) {
      if (!IsPollOfAFilledWord(trace, poll) || !words.insert(poll.region->offset).second) continue;
      const SharedAccess* store = OnlyStore(trace, summaries, poll);
      if (store == nullptr || store->program == poll.program) continue;
      const ProgramTrace& sender = trace.programs[store->program];
      handovers_.push_back({*store, poll, FinishedBefore(sender, store->time)});
      const Event& read = EventOf(trace, poll);
      const Site& written = EventOf(trace, *store).site;
      report.Add({FindingKind::kCoreRace, Severity::kWarning, &trace.programs[poll.program], &read,
                  written},
                 [&] {
                   return fmt::format(
                       "{} on the {} is taken to wait for {} on the {}; on a chip it does only if "
                       "the word's "
                       "initial value keeps the loop going, and the time leaves that wait out",
                       Describe(read.site), Describe(trace.programs[poll.program]),
                       Describe(written), Describe(sender));
                 });
    }
  }
}

bool PolledFlags::Precedes(const SharedAccess& a, const SharedAccess& b) const {
  return std::ranges::any_of(handovers_, [&](const Handover& handover) {
    if (a.program != handover.store.program || b.program != handover.poll.program ||
        b.time < handover.poll.time) {
      return false;
    }
    const ProgramSummary& receiver = summaries_[b.program];
    // Each turn must fetch the word anew.
    if (a.time == handover.store.time) {
      return IsFresh(trace_, receiver, b,
                     IsPollOfAFilledWord(trace_, b) ? b.time : handover.poll.time);
    }
    // The scalar cache's check knows nothing of polls, so old lines must stay races.
    const Time finished = handover.finished[a.pipe];
    return a.time <= finished && IsInGm(trace_, summaries_[a.program], a, finished) &&
           IsFresh(trace_, receiver, b, handover.poll.time);
  });
}

}  // namespace tilebench::hazards
