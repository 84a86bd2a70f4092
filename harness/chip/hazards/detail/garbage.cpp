#include "tilebench/chip/hazards/detail/garbage.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/hazards/detail/byte_set.h"
#include "tilebench/chip/hazards/detail/clock.h"

namespace tilebench::hazards {
namespace {

// A "position" counts a region's bytes in the order in which its instruction walks them.

// Calls visit(ByteRange) for the addresses of these positions.
template <typename Visit>
void ForEachPiece(const Region& region, ByteRange positions, const Visit& visit) {
  for (int64_t at = positions.begin; at < positions.end;) {
    const int64_t row = at / region.row_bytes;
    const int64_t column = at % region.row_bytes;
    const int64_t count = std::min(region.row_bytes - column, positions.end - at);
    const int64_t begin = region.offset + row / region.rows * region.plane_pitch +
                          row % region.rows * region.row_pitch + column;
    visit(ByteRange{begin, begin + count});
    at += count;
  }
}

// Whether each part of the destination comes from the same part of every source. Otherwise (a
// matrix product, a gather, a selection by mask) the trace does not say where a byte goes.
bool MapsInOrder(const Event& event, std::span<const Region> regions) {
  if ((event.traits & Event::kTransposes) != 0) return false;
  if (event.opcode == Opcode::kVector) {
    const auto cost = static_cast<VectorCost>(event.variant);
    if (cost == VectorCost::kCast || cost == VectorCost::kReduce) return true;
    if (cost == VectorCost::kGather || cost == VectorCost::kMove) return false;
  } else if (event.opcode != Opcode::kCopy) {
    return false;
  }
  return std::ranges::all_of(regions,
                             [&](const Region& r) { return r.bytes() == regions[0].bytes(); });
}

class GarbageTracker {
 public:
  GarbageTracker(const Trace& trace, int index, Report& report)
      : trace_(trace), program_(trace.programs[index]), report_(report) {
    if (trace.kind != LaunchKind::kMix || program_.core != CoreKind::kVector) return;
    // Whether the cube's writes into this UB come in time is the race check's question.
    for (const Region& region : trace.programs[index - 1 - program_.sub_block].regions) {
      if (region.peer == 1 + program_.sub_block) Defined(region).Add(region);
    }
  }

  void Run() {
    Time time = 0;
    for (const Event& event : program_.events) {
      ++time;
      if (event.region_count > 0) Step(event, time);
    }
    if (!stores_.empty()) ReportStores();
  }

 private:
  // An instruction's read of garbage, and where that went.
  struct Flow {
    Time time;
    const Region* source;
    ByteRange from;
    ByteRange to = {};  // the bounds of the bytes spoiled in the destination
  };

  ByteSet& Defined(const Region& region) { return defined_[static_cast<int>(region.space)]; }

  void Step(const Event& event, Time time) {
    const std::span<const Region> regions = program_.RegionsOf(event);
    if (event.opcode == Opcode::kGarbage) {
      return Spoil(regions[0], {time, regions.data(), Bounds(regions[0]), {0, regions[0].bytes()}});
    }
    spoiled_.clear();
    for (const Region& region : regions) {
      if (region.access == Access::kWrite || IsGlobal(region.space)) continue;
      if (!Defined(region).Contains(Bounds(region))) Read(event, time, region);
    }
    for (const Region& region : regions) {
      if (region.access == Access::kRead || IsGlobal(region.space)) continue;
      Defined(region).Add(region);
    }
    for (const Flow& flow : spoiled_) Spoil(regions[0], flow);
  }

  // Adds to spoiled_ the positions of the destination that garbage in `source` reaches.
  void Read(const Event& event, Time time, const Region& source) {
    const std::span<const Region> regions = program_.RegionsOf(event);
    const bool in_order = MapsInOrder(event, regions);
    const auto scaled = [&](int64_t position, bool up) {
      const int64_t product = position * regions[0].bytes();
      return up ? CeilDiv(product, source.bytes()) : product / source.bytes();
    };
    ByteRange first_gap;
    int64_t garbage = 0;
    int64_t position = 0;
    ForEachRun(source, [&](ByteRange run) {
      Defined(source).ForEachGap(run, [&](ByteRange gap) {
        if (garbage == 0) first_gap = gap;
        garbage += gap.size();
        const int64_t begin = position + gap.begin - run.begin;
        if (in_order && regions[0].access != Access::kRead) {
          spoiled_.push_back(
              {time, &source, gap, {scaled(begin, false), scaled(begin + gap.size(), true)}});
        }
      });
      position += run.size();
    });
    if (garbage == 0) return;
    if (event.opcode == Opcode::kScalar) return ReportUse({time, &source, first_gap}, "");
    if (!in_order && garbage == source.bytes() && regions[0].access != Access::kRead) {
      spoiled_.push_back({time, &source, first_gap, {0, regions[0].bytes()}});
    }
  }

  void Spoil(const Region& destination, const Flow& flow) {
    const bool leaves_core = IsGlobal(destination.space) || destination.peer != 0;
    if (leaves_core && !IsTensor(destination) && flow.to.size() < destination.bytes()) {
      return;  // a few results in a block of scratch memory; its reader may take just those
    }
    ForEachPiece(destination, flow.to, [&](ByteRange piece) {
      const Flow part{flow.time, flow.source, flow.from, piece};
      if (leaves_core) return stores_.push_back(part);
      Defined(destination).Remove(piece);
      if (!history_.empty() && history_.back().time == part.time &&
          history_.back().to.end == piece.begin) {
        history_.back().to.end = piece.end;
      } else {
        history_.push_back(part);
      }
    });
  }

  [[nodiscard]] bool IsTensor(const Region& region) const {
    return IsGlobal(region.space) && trace_.allocations[trace_.AllocationAt(region.offset)].role !=
                                         Allocation::Role::kWorkspace;
  }

  [[nodiscard]] const Region& DestinationAt(Time time) const {
    return program_.RegionsOf(EventAt(program_, time))[0];
  }

  // Garbage is harmless in a tensor's padding, and where the program stores over it later.
  void ReportStores() {
    ByteSet overwritten;
    std::vector<Flow> lasting;
    auto store = stores_.rbegin();
    for (Time time = program_.events.size(); store != stores_.rend(); --time) {
      if (EventAt(program_, time).region_count == 0) continue;
      const Region& destination = DestinationAt(time);
      const bool global = IsGlobal(destination.space);
      for (; store != stores_.rend() && store->time == time; ++store) {
        Flow flow = *store;
        if (global) {
          const Allocation& tensor = trace_.allocations[trace_.AllocationAt(flow.to.begin)];
          flow.to = overwritten.FirstGap(Intersect(flow.to, {0, tensor.offset + tensor.bytes}));
        }
        if (!flow.to.empty()) lasting.push_back(flow);
      }
      if (global && destination.access == Access::kWrite) overwritten.Add(destination);
    }
    std::for_each(lasting.rbegin(), lasting.rend(), [&](const Flow& flow) {
      ReportUse(flow, DescribeBytes(trace_, DestinationAt(flow.time).space, flow.to));
    });
  }

  // The read that first picked up the garbage that `flow` moves.
  [[nodiscard]] Flow Origin(Flow flow) const {
    for (auto step = history_.rbegin(); step != history_.rend(); ++step) {
      if (step->time < flow.time && DestinationAt(step->time).space == flow.source->space &&
          !Intersect(step->to, flow.from).empty()) {
        flow = *step;
      }
    }
    return flow;
  }

  void ReportUse(const Flow& use, const std::string& stored_in) {
    const Site& user = EventAt(program_, use.time).site;
    report_.Add(
        {FindingKind::kUninitializedRead, Severity::kError, &EventAt(program_, use.time)}, [&] {
          const Flow origin = Origin(use);
          std::string message = fmt::format(
              "{} reads {}, which nothing has written, on the {}",
              Describe(EventAt(program_, origin.time).site),
              DescribeBytes(trace_, origin.source->space, origin.from), Describe(program_));
          if (!stored_in.empty()) {
            return message +
                   (origin.time == use.time
                        ? fmt::format(", and stores them in {}", stored_in)
                        : fmt::format("; {} stores the result in {}", Describe(user), stored_in));
          }
          return origin.time == use.time
                     ? message
                     : fmt::format("{}; {} uses the result", message, Describe(user));
        });
  }

  const Trace& trace_;
  const ProgramTrace& program_;
  Report& report_;
  std::array<ByteSet, kSpaceCount> defined_;
  std::vector<Flow> spoiled_;  // by the current instruction; `to` holds positions
  std::vector<Flow> history_;  // into local memory
  std::vector<Flow> stores_;   // out of the core
};

}  // namespace

void CheckLocalGarbage(const Trace& trace, int program, Report& report) {
  GarbageTracker(trace, program, report).Run();
}

}  // namespace tilebench::hazards
