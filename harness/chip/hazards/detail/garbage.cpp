#include "tilebench/chip/hazards/detail/garbage.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <vector>

#include "tilebench/chip/hazards/detail/byte_set.h"
#include "tilebench/chip/hazards/detail/clock.h"
#include "tilebench/chip/hazards/detail/dataflow.h"

namespace tilebench::hazards {
namespace {

constexpr int64_t kByteBits = 8;

class GarbageTracker {
 public:
  GarbageTracker(const Trace& trace, int index, Report& report)
      : trace_(trace), program_(trace.programs[index]), report_(report) {
    if (trace.kind != LaunchKind::kMix || program_.core != CoreKind::kVector) return;
    // Whether the cube's writes into this UB come in time is the race check's question.
    for (const Region& region : trace.programs[index - 1 - program_.sub_block].outer_regions) {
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
    Interval from;
    Interval to = {};  // the bounds of the bytes spoiled in the destination
  };

  ByteSet& Defined(const Region& region) { return defined_[static_cast<int>(region.space)]; }

  void Step(const Event& event, Time time) {
    const std::span<const Region> regions = program_.RegionsOf(event);
    if (event.opcode == Opcode::kGarbage) {
      return Spoil(regions[0], {time, regions.data(), Bounds(regions[0]), {0, regions[0].bytes()}});
    }
    spoiled_.clear();
    for (const Region& region : regions) {
      if (region.access != Access::kWrite && MayHoldGarbage(event, region)) {
        Read(event, time, region);
      }
    }
    for (const Region& region : regions) {
      if (region.access == Access::kRead || IsGlobal(region.space)) continue;
      Defined(region).Add(region);
      if (region.space != Space::kUb || garbage_bits_.empty()) continue;
      garbage_bits_.erase(garbage_bits_.lower_bound(region.offset),
                          garbage_bits_.lower_bound(region.end()));
    }
    for (const Flow& flow : spoiled_) {
      DataflowOf(event, regions) == Dataflow::kToBits ? SpoilBits(regions[0], flow)
                                                      : Spoil(regions[0], flow);
    }
  }

  // In GM, the garbage that is followed is what lies after an input. A scalar load from there has
  // its warning already, and the rest of GM is the question of Coverage.
  bool MayHoldGarbage(const Event& event, const Region& source) {
    if (!IsGlobal(source.space)) {
      return !Defined(source).Contains(Bounds(source)) ||
             (!garbage_bits_.empty() && IsChoice(event, source));
    }
    const Allocation& tensor = TensorOf(source.offset);
    return tensor.read_only && source.end() > tensor.offset + tensor.bytes &&
           event.opcode != Opcode::kScalar;
  }

  // Whether this operand holds the bits by which a selection chooses.
  [[nodiscard]] bool IsChoice(const Event& event, const Region& source) const {
    const std::span<const Region> regions = program_.RegionsOf(event);
    return DataflowOf(event, regions) == Dataflow::kByBits && &source == &regions.back();
  }

  // Calls visit(addresses, position of the first) for each run of garbage in the region.
  template <typename Visit>
  void ForEachGarbageRun(const Region& region, const Visit& visit) {
    int64_t position = 0;
    ForEachRun(region, [&](Interval run) {
      const auto found = [&](Interval gap) { visit(gap, position + gap.begin - run.begin); };
      if (IsGlobal(region.space)) {
        const Allocation& tensor = TensorOf(region.offset);
        const Interval padding = Intersect(run, {tensor.offset + tensor.bytes, INT64_MAX});
        if (!padding.empty()) found(padding);
      } else {
        Defined(region).ForEachGap(run, found);
      }
      position += run.size();
    });
  }

  // Adds to spoiled_ the positions of the destination that garbage in `source` reaches.
  void Read(const Event& event, Time time, const Region& source) {
    const std::span<const Region> regions = program_.RegionsOf(event);
    if (event.opcode != Opcode::kScalar && regions[0].access == Access::kRead) return;
    if (IsChoice(event, source)) return ReadChoice(event, time, source);
    const Dataflow dataflow = DataflowOf(event, regions);
    Interval first_gap;
    int64_t garbage = 0;
    ForEachGarbageRun(source, [&](Interval gap, int64_t position) {
      if (garbage == 0) first_gap = gap;
      garbage += gap.size();
      const Interval positions{position, position + gap.size()};
      if (dataflow == Dataflow::kScaled) {
        spoiled_.push_back({time, &source, gap, Scaled(positions, source, regions[0])});
      } else if (dataflow == Dataflow::kToBits) {
        LaneMap(event, source).ForEachLaneRun(positions, [&](Interval lanes) {
          spoiled_.push_back({time, &source, gap, lanes});
        });
      }
    });
    if (garbage == 0) return;
    if (event.opcode == Opcode::kScalar) return ReportUse({time, &source, first_gap}, "");
    if (dataflow != Dataflow::kScaled && dataflow != Dataflow::kToBits &&
        garbage == source.bytes()) {
      spoiled_.push_back({time, &source, first_gap, {0, regions[0].bytes()}});
    }
  }

  // A lane that a garbage bit chooses is garbage, whichever source it comes from.
  void ReadChoice(const Event& event, Time time, const Region& bits) {
    const LaneMap destination(event, program_.RegionsOf(event)[0]);
    const auto spoil = [&](Interval bytes, Interval lanes) {
      const Interval positions = destination.PositionsOf(lanes);
      if (!positions.empty()) spoiled_.push_back({time, &bits, bytes, positions});
    };
    ForEachGarbageRun(bits, [&](Interval gap, int64_t position) {
      spoil(gap, {position * kByteBits, (position + gap.size()) * kByteBits});
    });
    const auto end = garbage_bits_.lower_bound(bits.end());
    for (auto byte = garbage_bits_.lower_bound(bits.offset); byte != end; ++byte) {
      for (int64_t bit = 0; bit < kByteBits; ++bit) {
        const int64_t lane = (byte->first - bits.offset) * kByteBits + bit;
        if ((byte->second >> bit & 1) != 0) spoil({byte->first, byte->first + 1}, {lane, lane + 1});
      }
    }
  }

  // `flow.to` holds lanes. A byte with only some garbage bits counts as written, but for a Select.
  void SpoilBits(const Region& destination, Flow flow) {
    const Interval lanes = flow.to;
    flow.to = {(lanes.begin + kByteBits - 1) / kByteBits, lanes.end / kByteBits};
    Spoil(destination, flow);
    for (int64_t lane = lanes.begin; lane < lanes.end; ++lane) {
      if (lane == flow.to.begin * kByteBits && !flow.to.empty()) lane = flow.to.end * kByteBits;
      if (lane == lanes.end) break;
      const int64_t byte = destination.offset + lane / kByteBits;
      garbage_bits_[byte] |= 1 << lane % kByteBits;
      Remember({flow.time, flow.source, flow.from, {byte, byte + 1}});
    }
  }

  void Spoil(const Region& destination, const Flow& flow) {
    const bool leaves_core = IsGlobal(destination.space) || destination.peer != 0;
    if (leaves_core && !IsTensor(destination) && flow.to.size() < destination.bytes()) {
      return;  // a few results in a block of scratch memory; its reader may take just those
    }
    ForEachPiece(destination, flow.to, [&](Interval piece) {
      const Flow part{flow.time, flow.source, flow.from, piece};
      if (leaves_core) return stores_.push_back(part);
      Defined(destination).Remove(piece);
      Remember(part);
    });
  }

  void Remember(const Flow& flow) {
    Flow* last = history_.empty() ? nullptr : &history_.back();
    if (last != nullptr && last->time == flow.time && flow.to.begin >= last->to.begin &&
        flow.to.begin <= last->to.end) {
      last->to.end = std::max(last->to.end, flow.to.end);
    } else {
      history_.push_back(flow);
    }
  }

  [[nodiscard]] const Allocation& TensorOf(int64_t offset) const {
    return trace_.allocations[trace_.AllocationAt(offset)];
  }

  [[nodiscard]] bool IsTensor(const Region& region) const {
    return IsGlobal(region.space) && TensorOf(region.offset).role != Allocation::Role::kWorkspace;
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
          const Allocation& tensor = TensorOf(flow.to.begin);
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

  [[nodiscard]] bool LeavesScratch(const Flow& flow) const {
    return EventAt(program_, flow.time).opcode == Opcode::kGarbage;
  }

  // "Add at k.cpp:7 reads UB bytes [0, 32), which nothing has written", for the read that first
  // picked up the garbage that `flow` moves.
  [[nodiscard]] std::pair<Time, std::string> Origin(Flow flow) const {
    std::string cause = "which nothing has written";
    for (auto step = history_.rbegin(); step != history_.rend(); ++step) {
      if (step->time >= flow.time || DestinationAt(step->time).space != flow.source->space ||
          Intersect(step->to, flow.from).empty()) {
        continue;
      }
      if (LeavesScratch(*step)) {
        cause = fmt::format("which {} has used as scratch",
                            Describe(EventAt(program_, step->time).site));
        break;
      }
      flow = *step;
    }
    if (IsGlobal(flow.source->space)) cause = "which lie past its end and are arbitrary on a chip";
    return {flow.time, fmt::format("{} reads {}, {}", Describe(EventAt(program_, flow.time).site),
                                   DescribeBytes(trace_, flow.source->space, flow.from), cause)};
  }

  void ReportUse(const Flow& use, const std::string& stored_in) {
    const Event& user = EventAt(program_, use.time);
    // Only the program knows which bytes of a result it uses, and its own check sees the poison.
    const bool may_be_unused = !stored_in.empty() && IsGlobal(DestinationAt(use.time).space) &&
                               TensorOf(use.to.begin).role == Allocation::Role::kResult &&
                               use.to.size() < DestinationAt(use.time).bytes();
    const Severity severity = may_be_unused ? Severity::kWarning : Severity::kError;
    report_.Add({FindingKind::kUninitializedRead, severity, &program_, &user}, [&] {
      const auto [time, origin] = Origin(use);
      const std::string message = fmt::format("{}, on the {}", origin, Describe(program_));
      if (time == use.time) {
        return stored_in.empty() ? message
                                 : fmt::format("{}, and stores them in {}", message, stored_in);
      }
      if (stored_in.empty()) {
        return fmt::format("{}; {} uses the result", message, Describe(user.site));
      }
      return fmt::format("{}; {} stores the result in {}", message, Describe(user.site), stored_in);
    });
  }

  const Trace& trace_;
  const ProgramTrace& program_;
  Report& report_;
  std::array<ByteSet, kSpaceCount> defined_;
  std::map<int64_t, uint8_t> garbage_bits_;  // of the bytes of UB that a comparison spoiled in part
  std::vector<Flow> spoiled_;                // by the current instruction; `to` holds positions
  std::vector<Flow> history_;                // into local memory
  std::vector<Flow> stores_;                 // out of the core
};

}  // namespace

void CheckLocalGarbage(const Trace& trace, int program, Report& report) {
  GarbageTracker(trace, program, report).Run();
}

}  // namespace tilebench::hazards
