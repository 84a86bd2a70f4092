#include "tilebench/chip/hazards/detail/missing_sync.h"

#include <fmt/core.h>

#include <array>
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
// vendor documents this for copies to overlapping destinations and for small accumulating Mmads.
// Vector instructions are ordered by its compiler or by the hardware, and a DSP's pipes are serial.
bool MayOvertake(CoreKind core, Pipe pipe, Access later) {
  if (core == CoreKind::kDsp) return false;
  if (pipe == Pipe::kCube) return later == Access::kUpdate;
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
  return later.opcode == Opcode::kMmad || (later.traits & Event::kUnitFlag) != 0;
}

// The vendor's compiler makes a vector core's scalar unit wait for the other pipes where it must,
// at GetValue and SetValue but not at an access through a pointer.
// A DSP's scalar and vector units share one instruction stream.
bool OrderedByCompiler(CoreKind core, Pipe earlier, const Event& later) {
  if (later.pipe != Pipe::kScalar) return false;
  if (core == CoreKind::kDsp) return earlier == Pipe::kVector;
  return core == CoreKind::kVector && (later.traits & Event::kRawPointer) == 0;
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
      } else {
        for (const Region& region : program_.RegionsOf(event)) Visit(event, time, region);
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
        if (!MayOvertake(program_.core, event.pipe, region.access)) continue;
      }
      if (!Conflict(lane.access, access)) continue;
      if (const auto hit = lane.log.LastOverlap(region, before[lane.pipe])) {
        Judge(*hit, time, region);
      }
    }
    // A scalar access is over before the next instruction is issued, so nothing can overtake it.
    if (event.pipe == Pipe::kScalar) return;
    if (own == nullptr) own = &lanes.emplace_back(Lane{event.pipe, access, {}});
    own->log.Append(region, time);
  }

  void Judge(const AccessLog::Hit& hit, Time time, const Region& region) {
    const Event& earlier = EventAt(program_, hit.time);
    const Event& later = EventAt(program_, time);
    if (hit.time == time || OrderedByHardware(earlier, later, region.space)) return;
    if (OrderedByCompiler(program_.core, earlier.pipe, later)) {
      return order_.Await(later.pipe, earlier.pipe, time);
    }
    report_.Add({FindingKind::kMissingSync, Severity::kError, &later, earlier.site}, [&] {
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
};

}  // namespace

ProgramSummary CheckPipes(const Trace& trace, const Sharing& sharing, int program, Report& report,
                          std::span<const Clock> echoes) {
  return PipeChecker(trace, sharing, program, report, echoes).Run();
}

}  // namespace tilebench::hazards
