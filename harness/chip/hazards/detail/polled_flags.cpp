#include "tilebench/chip/hazards/detail/polled_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "tilebench/chip/hazards/detail/pipe_order.h"
#include "tilebench/chip/trace/poll.h"

namespace tilebench::hazards {
namespace {

const Event& EventOf(const Trace& trace, const SharedAccess& access) {
  return EventAt(trace.programs[access.program], access.time);
}

bool IsPollOfAFilledWord(const Trace& trace, const SharedAccess& access) {
  const Event& event = EventOf(trace, access);
  return (event.traits & Event::kUncached) != 0 && std::string_view(event.site.call) == kPollCall &&
         access.region->bytes() == event.element_bytes &&
         trace.allocations[access.memory].role == Allocation::Role::kInput;
}

// Null unless the launch writes the polled word just once, past the cache.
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
      if (store != nullptr || (event.traits & Event::kUncached) == 0 || event.m != 1)
        return nullptr;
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
                         Report& report) {
  for (const ProgramSummary& summary : summaries) {
    for (const SharedAccess& poll : summary.accesses) {
      if (!IsPollOfAFilledWord(trace, poll)) continue;
      const SharedAccess* store = OnlyStore(trace, summaries, poll);
      if (store == nullptr || store->program == poll.program) continue;
      const ProgramTrace& sender = trace.programs[store->program];
      handovers_.push_back({*store, poll, FinishedBefore(sender, store->time)});
      const Event& read = EventOf(trace, poll);
      const Site& written = EventOf(trace, *store).site;
      report.Add({FindingKind::kCoreRace, Severity::kWarning, &read, written}, [&] {
        return fmt::format(
            "{} on the {} is taken to wait for {} on the {}; on a chip it does only if the word's "
            "initial value keeps the loop going, and the time leaves that wait out",
            Describe(read.site), Describe(trace.programs[poll.program]), Describe(written),
            Describe(sender));
      });
    }
  }
}

bool PolledFlags::Precedes(const SharedAccess& a, const SharedAccess& b) const {
  return std::ranges::any_of(handovers_, [&](const Handover& handover) {
    return a.program == handover.store.program && b.program == handover.poll.program &&
           b.time >= handover.poll.time &&
           (a.time == handover.store.time || a.time <= handover.finished[a.pipe]);
  });
}

}  // namespace tilebench::hazards
