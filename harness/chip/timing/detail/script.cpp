#include "tilebench/chip/timing/detail/script.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

#include "tilebench/base/parallel.h"
#include "tilebench/chip/timing/detail/cost.h"
#include "tilebench/chip/timing/detail/marks.h"
#include "tilebench/chip/timing/detail/moment.h"
#include "tilebench/chip/timing/detail/scalar_cache.h"
#include "tilebench/chip/trace/twins.h"

namespace tilebench::detail {
namespace {

// What a program's script owes to the other programs, and its part of the launch's totals.
struct LaunchShare {
  std::vector<uint32_t> cross_steps;
  std::vector<uint32_t> placed_steps;  // those that depend on global offsets
  Traffic traffic;
  int64_t gm_end = 0;
};

class ProgramWriter {
 public:
  ProgramWriter(const Device& device, const Trace& trace, Banks& banks, ProgramScript& script,
                LaunchShare& share)
      : chip_(*device.timing),
        cycle_ns_(kNsPerUs / device.clock_mhz),
        banks_(banks),
        script_(script),
        share_(share),
        implied_(trace, *script.trace, chip_.scalar.queue_depth),
        marks_(chip_.scalar.queue_depth) {}

  void Write() {
    const ProgramTrace& program = *script_.trace;
    LargeVector<Step>& steps = script_.steps.Edit();
    steps.reserve(program.events.size());
    static constexpr Site kStart = {.call = "program start"};
    script_.lines.Edit() = {{&kStart, Pipe::kScalar}};
    script_.transfers.reserve(std::ranges::count_if(program.events, MovesData, &Event::opcode));
    for (const Event& event : program.events) {
      Step& step = steps.emplace_back();
      step.pipe = event.pipe;
      const Release release = std::exchange(release_, {});
      if ((event.traits & Event::kUntimed) != 0) {
        step.pipe = Pipe::kScalar;  // so that it takes no place in a pipe's queue
        step.hold_ns = event.scalar_cycles * cycle_ns_;
        step.awaits = release.mark;
        step.overlap_ns = release.early_ns;
      } else if (const CallSequence* sequence = program.SequenceOf(event)) {
        WriteSequence(event, *sequence, step);
      } else if (IsSync(event.opcode)) {
        WriteSync(event, step);
      } else {
        WriteWork(event, program.RegionsOf(event), step);
      }
      Place(event, step);
    }
    script_.marks = marks_.end();
  }

  // In place of Write: takes the steps of a twin, and works out only what depends on addresses.
  // False if that would change a step.
  bool Follow(const ProgramScript& twin, const LaunchShare& twin_share) {
    script_.steps = twin.steps;
    script_.marks = twin.marks;
    script_.lines = twin.lines;
    script_.scatters_into_l1 = twin.scatters_into_l1;
    script_.transfers.reserve(twin.transfers.size());
    share_ = {.cross_steps = twin_share.cross_steps, .traffic = twin_share.traffic};
    return std::ranges::all_of(twin_share.placed_steps, [&](uint32_t index) {
      const Event& event = script_.trace->events[index];
      const std::span<const Region> regions = script_.trace->RegionsOf(event);
      const auto hold_ns = static_cast<float>(CostOfWork(event, regions).hold * cycle_ns_);
      const Region* global = GlobalSide(event, regions);
      if (global != nullptr) AddTransfer(event, regions, *global, hold_ns);
      // A transfer's time is in its Transfer, and only the unit flag looks at its step's.
      return hold_ns == twin.steps[index].hold_ns ||
             (global != nullptr && event.opcode != Opcode::kFixpipe);
    });
  }

 private:
  // A site's strings are static, so their addresses will do.
  using LineKey = std::tuple<uint32_t, const void*, const void*, Pipe>;
  // A part of L0C that a unit-flagged instruction has yet to hand to the other pipe.
  struct Handover {
    int64_t begin;
    int64_t end;
    Pipe from;
    uint32_t mark;
    float hold_ns;
  };

  // When a sequence lets the scalar unit go on. The untimed step that ends its call waits for that.
  struct Release {
    uint32_t mark = 0;
    float early_ns = 0;
  };

  // In a loop, a line is followed by the one that followed it last time.
  uint32_t LineOf(const Site& site, Pipe pipe) {
    const auto key = [](const Site& at, Pipe on) { return LineKey{at.line, at.file, at.call, on}; };
    LargeVector<ScriptLine>& lines = script_.lines.Edit();
    successors_.resize(lines.size());
    uint32_t& next = successors_[last_line_];
    if (key(*lines[next].site, lines[next].pipe) != key(site, pipe)) {
      next = line_numbers_.try_emplace(key(site, pipe), lines.size()).first->second;
      if (next == lines.size()) lines.push_back({&site, pipe});
    }
    return last_line_ = next;
  }

  void AddImpliedWaits(const Event& event, Step& step) {
    if (event.pipe == last_set_from_) last_set_from_ = Pipe::kScalar;
    const PipeSet awaited = implied_.Add(event);
    step.drains = awaited & ~SetOf(event.pipe);
    step.drains_own = awaited != step.drains;
  }

  // Ends the writing of any step.
  void Place(const Event& event, Step& step) {
    if (step.kind == Step::Kind::kWork && ((step.awaits | step.sets | step.drains) != 0 ||
                                           step.lead_ns != 0 || step.pipe == Pipe::kMte1)) {
      step.kind = Step::Kind::kLinkedWork;
    }
    const auto depth = static_cast<uint32_t>(chip_.scalar.queue_depth);
    uint32_t& next = next_places_[static_cast<int>(step.pipe)];
    step.place = static_cast<int>(step.pipe) * depth + next;
    if (++next == depth) next = 0;
    step.line = LineOf(event.site, step.pipe);
    script_.lines.Edit()[step.line].issue_ns += step.issue_ns;
    marks_.CountStep(step.pipe);
  }

  void WriteSync(const Event& event, Step& step) {
    step.issue_ns = (event.scalar_cycles + chip_.scalar.flag_cycles) * cycle_ns_;
    if (event.opcode == Opcode::kSetFlag) {
      step.kind = Step::Kind::kSet;
      step.sets = marks_.OfSet(event);
      if (event.peer == Pipe::kScalar) last_set_from_ = event.pipe;
    } else if (event.opcode == Opcode::kWaitFlag) {
      step.kind = Step::Kind::kWait;
      step.awaits = marks_.OfWait(event);
      if (event.pipe == Pipe::kScalar && event.peer == last_set_from_) implied_.Drained(event.peer);
    } else if (event.opcode == Opcode::kBarrier) {
      step.kind = Step::Kind::kBarrier;
    } else if (event.opcode == Opcode::kBarrierAll) {
      step.kind = Step::Kind::kBarrierAll;
      step.pipe = Pipe::kScalar;
    } else {
      step.kind = event.opcode == Opcode::kSetCrossFlag ? Step::Kind::kArrive : Step::Kind::kMeet;
      step.item = share_.cross_steps.size();
      share_.cross_steps.push_back(script_.steps.size() - 1);
    }
  }

  Cost CostOfWork(const Event& event, std::span<const Region> regions) {
    Cost cost = CostOf(event, regions, chip_, banks_, FollowsItsLike(event));
    if (event.pipe == Pipe::kScalar) {
      cost.hold += CacheMisses(event, regions) * chip_.scalar.cache_miss_cycles;
    }
    return cost;
  }

  void AddTransfer(const Event& event, std::span<const Region> regions, const Region& global,
                   float hold_ns) {
    const TimingConstants::Path& path = PathOf(event, regions, global, chip_);
    script_.transfers.emplace_back(global, hold_ns, path.issue_cycles * cycle_ns_,
                                   path.same_address_ns);
    if (global.space == Space::kGm) share_.gm_end = std::max(share_.gm_end, global.end());
  }

  void WriteWork(const Event& event, std::span<const Region> regions, Step& step) {
    const Cost cost = CostOfWork(event, regions);
    if (event.opcode == Opcode::kFlushCache ||
        (event.region_list == RegionList::kOuter && !regions.empty())) {
      share_.placed_steps.push_back(script_.steps.size() - 1);
    }
    if (event.pipe != Pipe::kScalar) {
      step.issue_ns = (event.scalar_cycles + chip_.scalar.issue_cycles) * cycle_ns_;
    }
    AddImpliedWaits(event, step);
    step.scatters_into_l1 = event.opcode == Opcode::kCopyToNz;
    script_.scatters_into_l1 |= step.scatters_into_l1;
    step.hold_ns = cost.hold * cycle_ns_;
    step.drain_ns = cost.drain * cycle_ns_;
    const Region* global = GlobalSide(event, regions);
    if (global != nullptr) {
      step.kind = Step::Kind::kTransfer;
      step.item = script_.transfers.size();
      AddTransfer(event, regions, *global, step.hold_ns);
    }
    if (MovesData(event.opcode) && regions.size() > 1) {
      auto& from = share_.traffic.moved[static_cast<int>(regions.back().space)];
      from[static_cast<int>(regions[0].space)] += (global ? *global : regions[0]).bytes();
    } else if (event.opcode == Opcode::kMmad || event.opcode == Opcode::kDspVector) {
      share_.traffic.multiply_adds += int64_t{event.m} * event.n * event.k;
    }
    if (event.opcode == Opcode::kMmad || event.opcode == Opcode::kFixpipe) {
      FollowUnitFlag(event, regions, step);
    }
  }

  void WriteSequence(const Event& event, const CallSequence& sequence, Step& step) {
    sequence_costs_.resize(script_.trace->sequences.size());
    std::optional<SequenceCost>& known = sequence_costs_[event.k - 1];
    const SequenceCost& cost = known ? *known : known.emplace(CostOf(sequence, chip_));
    AddImpliedWaits(event, step);
    step.issue_ns =
        (event.scalar_cycles + chip_.scalar.issue_cycles + cost.later_issue) * cycle_ns_;
    step.lead_ns = cost.later_issue * cycle_ns_;
    step.hold_ns = cost.vector.hold * cycle_ns_;
    step.drain_ns = cost.vector.drain * cycle_ns_;
    if (!cost.release) return;
    step.sets = marks_.Fresh();
    release_ = {step.sets, static_cast<float>(*cost.release * cycle_ns_)};
  }

  // Two elementwise calls over equally many repeats, with nothing between them, make one loop.
  [[nodiscard]] bool FollowsItsLike(const Event& event) const {
    const auto is_elementwise = [](const Event& call) {
      return call.opcode == Opcode::kVector && call.k == 0 &&
             static_cast<VectorCost>(call.variant) < VectorCost::kGather;
    };
    if (&event == script_.trace->events.data()) return false;
    const Event& last = (&event)[-1];
    return is_elementwise(event) && is_elementwise(last) && event.m == last.m;
  }

  // A flush counts as one trip to memory.
  int64_t CacheMisses(const Event& event, std::span<const Region> regions) {
    if (event.opcode == Opcode::kFlushCache) return cache_.Flush(event), 1;
    if (regions.empty() || regions[0].space != Space::kGm) return 0;
    return (event.traits & Event::kUncached) != 0 ? event.m : cache_.Touch(regions[0]);
  }

  // The unit flag hands a tile over piece by piece, so the taker runs beside the giver.
  void FollowUnitFlag(const Event& event, std::span<const Region> regions, Step& step) {
    const auto tile = std::ranges::find(regions, Space::kL0C, &Region::space);
    if (tile == regions.end()) return;
    const auto overlaps = [&](const Handover& handover) {
      return handover.begin < tile->end() && tile->offset < handover.end;
    };
    for (const Handover& handover : handovers_) {
      if (handover.from == event.pipe || !overlaps(handover)) continue;
      step.awaits = handover.mark;
      step.overlap_ns = std::min(step.hold_ns, handover.hold_ns);
    }
    if ((event.traits & Event::kUnitFlag) == 0) return;
    std::erase_if(handovers_, [&](const Handover& handover) {
      return handover.from == event.pipe && overlaps(handover);
    });
    step.sets = marks_.Fresh();
    handovers_.push_back({tile->offset, tile->end(), event.pipe, step.sets, step.hold_ns});
  }

  const TimingConstants& chip_;
  double cycle_ns_;
  Banks& banks_;
  ProgramScript& script_;
  LaunchShare& share_;
  ImpliedWaits implied_;
  Pipe last_set_from_ = Pipe::kScalar;  // a pipe that has got no work since its flag to the scalar
  Release release_;
  ScalarCache cache_;
  Marks marks_;
  std::array<uint32_t, kPipeCount> next_places_{};
  std::map<LineKey, uint32_t> line_numbers_;
  std::vector<uint32_t> successors_;  // by line
  uint32_t last_line_ = ProgramScript::kStartLine;
  std::vector<std::optional<SequenceCost>> sequence_costs_;
  std::vector<Handover> handovers_;  // oldest first
};

// Programs that start together, and whose i-th reads begin in the same line, read it in step.
void CountSharers(std::span<ProgramScript> wave, int line_bytes) {
  const int line_shift = std::countr_zero(static_cast<unsigned>(line_bytes));
  std::vector<size_t> next(wave.size());
  std::vector<std::pair<int64_t, int*>> reads;  // each one's line, and its count of sharers
  do {
    reads.clear();
    for (size_t program = 0; program < wave.size(); ++program) {
      while (next[program] < wave[program].transfers.size()) {
        Transfer& transfer = wave[program].transfers[next[program]++];
        if (transfer.region.access != Access::kRead) continue;
        reads.emplace_back(transfer.region.offset >> line_shift, &transfer.sharers);
        break;
      }
    }
    if (!std::ranges::is_sorted(reads)) std::ranges::sort(reads);
    for (size_t begin = 0, end = 0; begin < reads.size(); begin = end) {
      while (end < reads.size() && reads[end].first == reads[begin].first) ++end;
      for (size_t i = begin; i < end; ++i) *reads[i].second = end - begin;
    }
  } while (reads.size() > 1);
}

// By CountSharers, a read that the whole wave makes is of something that all need, such as a table.
uint32_t FirstOwnStep(const ProgramScript& program, int alike) {
  const auto first = std::ranges::find_if(program.steps, [&](const Step& step) {
    return step.kind == Step::Kind::kTransfer &&
           program.transfers[step.item].sharers < std::max(alike, 2);
  });
  return first == program.steps.end() ? 0 : first - program.steps.begin();
}

// Numbers the rounds of the cross-core flags.
class MeetingNumbers {
 public:
  explicit MeetingNumbers(const Trace& trace) {
    for (const ProgramTrace& program : trace.programs) {
      ++sizes_[GroupOf(Scope::kAll, program, false)];
      ++sizes_[GroupOf(Scope::kSameKind, program, false)];
      ++sizes_[GroupOf(Scope::kBlock, program, false)];
    }
  }

  void Enter(ProgramScript& script, std::span<const uint32_t> cross_steps,
             std::vector<int>& quorums) {
    std::map<std::tuple<Opcode, Scope, uint16_t>, int64_t> rounds;
    for (const uint32_t index : cross_steps) {
      const Event& event = script.trace->events[index];
      const auto scope = static_cast<Scope>(event.variant);
      const bool waits = event.opcode == Opcode::kWaitCrossFlag;
      const Group group = GroupOf(scope, *script.trace, waits);
      const auto [meeting, is_new] = numbers_.try_emplace(
          {group, scope, event.id, rounds[{event.opcode, scope, event.id}]++}, quorums.size());
      if (is_new) quorums.push_back(scope == Scope::kMailbox ? 1 : std::max(sizes_[group], 1));
      script.meetings.push_back(meeting->second);
    }
  }

 private:
  // The programs that signal: their block and their kind of core, each -1 for any.
  using Group = std::pair<int, int>;

  static Group GroupOf(Scope scope, const ProgramTrace& program, bool waits) {
    CoreKind kind = program.core;
    if (scope == Scope::kAll || scope == Scope::kMailbox) return {-1, -1};
    if (scope == Scope::kBlock && waits) {
      kind = kind == CoreKind::kCube ? CoreKind::kVector : CoreKind::kCube;
    }
    return {scope == Scope::kSameKind ? -1 : program.block, static_cast<int>(kind)};
  }

  std::map<Group, int> sizes_;
  std::map<std::tuple<Group, Scope, uint16_t, int64_t>, uint32_t> numbers_;
};

void AddTraffic(Traffic& total, const Traffic& part) {
  for (int from = 0; from < kSpaceCount; ++from) {
    for (int to = 0; to < kSpaceCount; ++to) total.moved[from][to] += part.moved[from][to];
  }
  total.multiply_adds += part.multiply_adds;
}

std::vector<LaunchShare> WritePrograms(const Trace& trace, const Device& device,
                                       std::vector<ProgramScript>& scripts) {
  const std::vector<int> twins = FindTwins(trace);
  std::vector<LaunchShare> shares(twins.size());
  const auto write = [&](int64_t i, Banks& banks) {
    const auto start = [&] {
      scripts[i] = {.trace = &trace.programs[i]};
      shares[i] = {};
      return ProgramWriter(device, trace, banks, scripts[i], shares[i]);
    };
    if (twins[i] == i || !start().Follow(scripts[twins[i]], shares[twins[i]])) start().Write();
  };
  constexpr int kChunksPerThread = 4;  // few, since the programs of a chunk share what Banks learns
  const int64_t grain = std::ssize(twins) / (int64_t{kChunksPerThread} * HostThreads()) + 1;
  for (const bool has_twin : {false, true}) {
    ParallelChunks(std::ssize(twins), grain, [&](int64_t begin, int64_t end) {
      Banks banks(device.timing->vector);
      for (int64_t i = begin; i < end; ++i) {
        if ((twins[i] != i) == has_twin) write(i, banks);
      }
    });
  }
  return shares;
}

}  // namespace

Script WriteScript(const Trace& trace, const Device& device) {
  const size_t count = trace.programs.size();
  Script script{.programs = std::vector<ProgramScript>(count), .completed = trace.completed};
  const std::vector<LaunchShare> shares = WritePrograms(trace, device, script.programs);

  for (size_t i = 0; i < count; ++i) {
    if (i == 0 || trace.programs[i].block != trace.programs[i - 1].block) {
      script.block_starts.push_back(i);
    }
    AddTraffic(script.traffic, shares[i].traffic);
    script.gm_end = std::max(script.gm_end, shares[i].gm_end);
  }
  const int64_t blocks = script.block_starts.size();
  script.block_starts.push_back(count);
  script.blocks_at_once = std::min<int64_t>(std::max(trace.cores, 1), blocks);

  for (int64_t block = 0; block < blocks; block += script.blocks_at_once) {
    const size_t first = script.block_starts[block];
    const size_t size =
        script.block_starts[std::min(block + script.blocks_at_once, blocks)] - first;
    const std::span<ProgramScript> wave = std::span(script.programs).subspan(first, size);
    CountSharers(wave, device.timing->memory.request_bytes);
    std::array<int, kCoreKindCount> alike{};
    for (const ProgramScript& program : wave) ++alike[static_cast<int>(program.trace->core)];
    for (ProgramScript& program : wave) {
      program.first_own_step = FirstOwnStep(program, alike[static_cast<int>(program.trace->core)]);
    }
  }
  if (std::ranges::any_of(shares,
                          [](const LaunchShare& part) { return !part.cross_steps.empty(); })) {
    MeetingNumbers meetings(trace);
    for (size_t i = 0; i < count; ++i) {
      meetings.Enter(script.programs[i], shares[i].cross_steps, script.quorums);
    }
  }
  return script;
}

}  // namespace tilebench::detail
