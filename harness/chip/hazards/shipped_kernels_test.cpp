// The kernels of the smoke suite are clean, and none can lose a wait that it needs unnoticed.

#include <bitset>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "tilebench/chip/hazards/detail/clock.h"
#include "tilebench/chip/hazards/detail/test_trace.h"
#include "tilebench/chip/trace/footprint.h"
#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/suite.h"

namespace tilebench::hazards {
namespace {

std::vector<Trace> TracesOf(const PreparedCase& prepared) {
  const InputSource inputs = [&] { return prepared.Inputs(); };
  return Execute(prepared.plan(), inputs, {.timing_only = true}).traces;
}

const std::map<std::string, std::vector<Trace>>& SmokeTraces() {
  static const auto traces = [] {
    std::map<std::string, std::vector<Trace>> by_case;
    for (const PreparedCase& prepared : PrepareAll(LoadCases({{"smoke"}}))) {
      by_case[prepared.spec().name()] = TracesOf(prepared);
    }
    return by_case;
  }();
  return traces;
}

bool Finds(const Trace& trace, FindingKind kind) {
  return std::ranges::count(FindHazards({&trace, 1}), kind, &Finding::kind) > 0;
}

constexpr size_t kEventsTried = 320;
using EventSet = std::bitset<kEventsTried>;

// For each event, those that some chain of pipes and flags puts before it. This is reachability in
// a graph, and shares nothing with the clocks that it is to check.
std::vector<EventSet> Predecessors(const LargeVector<Event>& events) {
  std::vector<EventSet> before;
  std::map<Pipe, EventSet> pipes;
  std::map<std::tuple<Pipe, Pipe, int>, EventSet> flags;
  for (const Event& event : events) {
    EventSet& reached = pipes[event.pipe] |= pipes[Pipe::kScalar];
    if (event.opcode == Opcode::kSetFlag) flags[{event.pipe, event.peer, event.id}] = reached;
    if (event.opcode == Opcode::kWaitFlag) reached |= flags[{event.peer, event.pipe, event.id}];
    if (event.opcode == Opcode::kBarrierAll) {
      reached |= ~EventSet() >> (kEventsTried - before.size());
    }
    before.push_back(reached);
    reached.set(before.size() - 1);
  }
  return before;
}

// For each event, the earlier ones on other pipes that only a flag can keep it from colliding with.
std::vector<EventSet> Dependencies(const ProgramTrace& program) {
  std::vector<EventSet> needs(program.events.size());
  for (size_t i = 0; i < needs.size(); ++i) {
    const Event& later = program.events[i];
    for (size_t j = 0; j < i && later.region_count > 0 && later.pipe != Pipe::kScalar; ++j) {
      const Event& earlier = program.events[j];
      if (earlier.pipe == later.pipe) continue;
      for (const Region& a : program.RegionsOf(earlier)) {
        for (const Region& b : program.RegionsOf(later)) {
          if (a.space != b.space || !Conflict(a.access, b.access)) continue;
          needs[i][j] = needs[i][j] || SharedBytes(a, b);
        }
      }
    }
  }
  return needs;
}

// Removes each wait near the start of one program in turn. Returns how many were needed.
int RemoveEachWait(const Trace& launch, size_t index) {
  Trace trace{
      .programs = {launch.programs[index]}, .allocations = launch.allocations, .completed = false};
  LargeVector<Event>& events = trace.programs[0].events.Edit();
  events.resize(std::min(events.size(), kEventsTried));
  std::vector<EventSet> needs = Dependencies(trace.programs[0]);
  const std::vector<EventSet> ordered = Predecessors(events);
  for (size_t i = 0; i < needs.size(); ++i) {
    needs[i] &= ordered[i];  // the unit flag orders the rest
  }

  int needed = 0;
  for (Event& event : events) {
    if (event.opcode != Opcode::kWaitFlag) continue;
    const Event wait = std::exchange(event, {});
    const std::vector<EventSet> left = Predecessors(events);
    bool broken = false;
    for (size_t i = 0; i < needs.size(); ++i) broken |= (needs[i] & ~left[i]).any();
    if (broken) {
      ++needed;
      EXPECT_TRUE(Finds(trace, FindingKind::kMissingSync)) << Describe(wait.site);
    }
    event = wait;
  }
  return needed;
}

TEST(ShippedKernels, AreCleanWithoutAutomaticSynchronization) {
  for (auto [name, traces] : SmokeTraces()) {
    for (Trace& trace : traces) trace.auto_sync = false;
    EXPECT_THAT(FindHazards(traces), testing::IsEmpty()) << name;
  }
}

TEST(ShippedKernels, CannotLoseAWaitBetweenPipesUnnoticed) {
  for (const auto& [name, traces] : SmokeTraces()) {
    SCOPED_TRACE(name);
    for (const Trace& trace : traces) {
      EXPECT_GT(RemoveEachWait(trace, 0), 0);
      if (trace.kind == LaunchKind::kMix) RemoveEachWait(trace, 1);
    }
  }
}

// A wait with no transfer after it only balances the flags before the program ends.
int RemoveEachCrossWait(Trace trace, size_t index) {
  LargeVector<Event>& events = trace.programs[index].events.Edit();
  const auto last_transfer = std::find_if(
      events.rbegin(), events.rend(), [](const Event& event) { return event.region_count > 0; });
  int removed = 0;
  for (Event& event : std::span(events.begin(), last_transfer.base())) {
    if (event.opcode != Opcode::kWaitCrossFlag) continue;
    const Event wait = std::exchange(event, {});
    EXPECT_TRUE(Finds(trace, FindingKind::kCoreRace)) << Describe(wait.site);
    event = wait;
    ++removed;
  }
  return removed;
}

TEST(ShippedKernels, CannotLoseAWaitForAnotherCoreUnnoticed) {
  int by_cubes = 0;
  int by_vectors = 0;
  for (const PreparedCase& usual : PrepareAll(LoadCases({{"smoke"}}))) {
    if (usual.plan().info.launches.back().kind != LaunchKind::kMix) continue;
    SCOPED_TRACE(usual.spec().name());
    // On one block, the cube comes round to each slot that it shares again.
    const Trace trace = TracesOf(PreparedCase(usual.spec().WithTuning({{kBlockDim, 1}}))).back();
    by_cubes += RemoveEachCrossWait(trace, 0);
    by_vectors += RemoveEachCrossWait(trace, 1);
  }
  EXPECT_GT(by_cubes, 0);
  EXPECT_GT(by_vectors, 0);
}

}  // namespace
}  // namespace tilebench::hazards
