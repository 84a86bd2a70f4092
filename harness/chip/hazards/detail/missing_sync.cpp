#include "tilebench/chip/hazards/detail/missing_sync.h"

#include <fmt/core.h>

#include <array>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tilebench/chip/hazards/detail/access_log.h"
#include "tilebench/chip/hazards/detail/pipe_order.h"

namespace tilebench::hazards {
namespace {

// As Ascend C spells a pipe after PIPE_ and in a HardEvent.
const char* Mnemonic(Pipe pipe) {
  constexpr const char* kMnemonics[kPipeCount] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};
  return kMnemonics[static_cast<int>(pipe)];
}

// Whether a later access on the same pipe can overtake an earlier one that it conflicts with. The
// vendor documents this for copies to overlapping destinations, for small accumulating Mmads, and
// for vector instructions where neither its compiler nor the hardware orders them. A DSP's pipes
// are serial.
bool MayOvertake(const Trace& trace, Pipe pipe, Access earlier, Access later) {
  if (trace.kind == LaunchKind::kDsp) return false;
  if (pipe == Pipe::kCube) return later == Access::kUpdate;
  // A vector instruction has read its operands long before the next one writes.
  if (pipe == Pipe::kVector) {
    return !trace.auto_sync && !trace.vectors_in_order && earlier != Access::kRead;
  }
  return (pipe == Pipe::kMte2 || pipe == Pipe::kMte3) && later != Access::kRead;
}

bool OrderedByHardware(const Event& earlier, const Event& later, Space space) {
  if (space != Space::kL0C) return false;
  if (earlier.pipe == Pipe::kCube && later.pipe == Pipe::kCube) {
    constexpr uint32_t kFractalSide = 16;
    constexpr uint32_t kFractalsThatHideLatency = 10;
    return (earlier.m / kFractalSide) * (earlier.n / kFractalSide) >= kFractalsThatHideLatency;
  }
  if ((earlier.traits & Event::kUnitFlag) == 0) return false;
  // An Mmad's `variant` is its unitFlag. Even one that does not pass the tile on waits for it.
  return (later.opcode == Opcode::kMmad && later.variant != 0) ||
         (later.traits & Event::kUnitFlag) != 0;
}

bool ScalarUnitWaits(const Trace& trace, CoreKind core, Pipe earlier, const Event& later) {
  return later.pipe == Pipe::kScalar && trace.ScalarUnitAwaits(core, earlier, later);
}

std::string Cure(CoreKind core, Pipe earlier, Pipe later) {
  if (earlier == later) {
    return fmt::format("put PipeBarrier<PIPE_{}> between them", Mnemonic(later));
  }
  if (core == CoreKind::kDsp) return "wait for the first before starting the second";
  return fmt::format("order them with a queue, or with SetFlag and WaitFlag<HardEvent::{}_{}>",
                     Mnemonic(earlier), Mnemonic(later));
}

class PipeChecker {
 public:
  PipeChecker(const Trace& trace, const Sharing& sharing, int index, Report& report,
              std::span<const Clock> echoes)
      : trace_(trace),
        sharing_(sharing),
        index_(index),
        program_(trace.programs[index]),
        report_(report),
        order_(program_, echoes, summary_, report) {}

  ProgramSummary Run() && {
    Time time = 0;
    for (const Event& event : program_.events) {
      ++time;
      if (IsSync(event.opcode)) {
        order_.Apply(time);
      } else if (event.opcode == Opcode::kFlushCache) {
        NoteFlush(event, time);
      } else {
        Visit(event, time);
      }
    }
    if (trace_.completed) order_.ReportFlagsLeftSet();
    return std::move(summary_);
  }

 private:
  struct Lane {
    Pipe pipe;
    Access access;
    AccessLog log;
  };

  void NoteFlush(const Event& event, Time time) {
    CacheFlush& flush = summary_.flushes.emplace_back();
    flush.point = {nullptr, Sharing::kNone, index_,
                   time,    event.pipe,     order_.Before(event.pipe).cross_waits};
    if (event.k == 0) flush.offset = int64_t{event.n} << 32 | event.m;
  }

  // A scalar load is over before the next instruction is issued, and so is a store that the
  // compiler orders. Scalar stores to GM are the question of the scalar cache's check.
  [[nodiscard]] bool CanBeOvertaken(const Event& event, const Region& region) const {
    if (event.pipe != Pipe::kScalar) return true;
    return region.space == Space::kUb && region.access != Access::kRead &&
           !trace_.CompilerOrders(program_.core, event);
  }

  // Sources come before the destination, whose entry in the log would hide what a call in place
  // reads.
  void Visit(const Event& event, Time time) {
    if (event.opcode == Opcode::kMmad && (event.traits & Event::kUnitFlag) != 0) {
      before_passed_tiles_[time] = order_.Before(Pipe::kCube);
    }
    for (const bool reads : {true, false}) {
      for (const Region& region : program_.RegionsOf(event)) {
        if ((region.access == Access::kRead) == reads) Visit(event, time, region);
      }
    }
  }

  void Visit(const Event& event, Time time, const Region& region) {
    const int memory = sharing_.MemoryOf(index_, region);
    if (memory == Sharing::kNone && IsGlobal(region.space)) return;
    if (region.peer == 0) CheckAndLog(event, time, region);
    if (memory != Sharing::kNone) {
      summary_.accesses.push_back(
          {&region, memory, index_, time, event.pipe, order_.Before(event.pipe).cross_waits});
    }
  }

  void CheckAndLog(const Event& event, Time time, const Region& region) {
    std::vector<Lane>& lanes = lanes_[static_cast<int>(region.space)];
    const Access access = region.access == Access::kUpdate ? Access::kWrite : region.access;
    const Clock& before = order_.Before(event.pipe);
    Lane* own = nullptr;
    for (Lane& lane : lanes) {
      if (lane.pipe == event.pipe) {
        if (lane.access == access) own = &lane;
        if (!MayOvertake(trace_, event.pipe, lane.access, region.access)) continue;
      }
      if (!Conflict(lane.access, access)) continue;
      if (const auto hit = lane.log.LastOverlap(region, before[lane.pipe])) {
        Judge(*hit, time, region);
      }
    }
    if (!CanBeOvertaken(event, region)) return;
    if (own == nullptr) own = &lanes.emplace_back(Lane{event.pipe, access, {}});
    own->log.Append(region, time);
  }

  void Judge(const AccessLog::Hit& hit, Time time, const Region& region) {
    const Event& earlier = EventAt(program_, hit.time);
    const Event& later = EventAt(program_, time);
    if (hit.time == time) return;
    if (OrderedByHardware(earlier, later, region.space)) {
      // The Mmad that passed the tile on has started, so the loads that it waited for are over.
      if (later.pipe == Pipe::kFixpipe) order_.Learn(later.pipe, before_passed_tiles_[hit.time]);
      return;
    }
    if (ScalarUnitWaits(trace_, program_.core, earlier.pipe, later)) {
      return order_.Await(later.pipe, earlier.pipe, time);
    }
    // Of two vector writes, the later nearly always lands last. Nobody minds which one of scratch.
    const bool writes_again = earlier.pipe == Pipe::kVector && later.pipe == Pipe::kVector &&
                              region.access == Access::kWrite;
    if (earlier.pipe == later.pipe &&
        (earlier.opcode == Opcode::kGarbage || later.opcode == Opcode::kGarbage)) {
      return;
    }
    const std::pair pair(hit.time, time);
    if (std::exchange(last_reported_, pair) == pair && writes_again) return;
    const Severity severity = writes_again ? Severity::kWarning : Severity::kError;
    report_.Add({FindingKind::kMissingSync, severity, &program_, &later, earlier.site}, [&] {
      return fmt::format("{} ({}) {} {} without waiting for {} ({}), which {} them, on the {}; {}",
                         Describe(later.site), Name(later.pipe), Verb(region.access),
                         DescribeBytes(trace_, region.space, hit.bytes), Describe(earlier.site),
                         Name(earlier.pipe), Verb(hit.region->access), Describe(program_),
                         Cure(program_.core, earlier.pipe, later.pipe));
    });
  }

  const Trace& trace_;
  const Sharing& sharing_;
  int index_;
  const ProgramTrace& program_;
  Report& report_;
  ProgramSummary summary_;
  PipeOrder order_;
  std::array<std::vector<Lane>, kSpaceCount> lanes_;
  std::unordered_map<Time, Clock> before_passed_tiles_;  // by Mmad with a unit flag
  std::pair<Time, Time> last_reported_;
};

}  // namespace

ProgramSummary CheckPipes(const Trace& trace, const Sharing& sharing, int program, Report& report,
                          std::span<const Clock> echoes) {
  return PipeChecker(trace, sharing, program, report, echoes).Run();
}

}  // namespace tilebench::hazards
