#include "tilebench/chip/timing/detail/implied_waits.h"

#include <algorithm>

namespace tilebench::detail {
namespace {

// A compiler goes by whole tensors, so the gaps in a strided operand do not help.
bool Overlap(const Region& a, const Region& b) {
  return a.space == b.space && a.offset < b.end() && b.offset < a.end();
}

bool Collide(std::span<const Region> earlier, const Region& later) {
  return std::ranges::any_of(earlier, [&](const Region& region) {
    return (region.access != Access::kRead || later.access != Access::kRead) &&
           Overlap(region, later);
  });
}

bool Reads(std::span<const Region> operands, const Region& result) {
  return std::ranges::any_of(operands, [&](const Region& operand) {
    return operand.access != Access::kWrite && Overlap(operand, result);
  });
}

}  // namespace

bool ImpliedWaits::Collides(const Recent& recent, const Region& later) const {
  if (later.space == Space::kUb &&
      (later.end() <= recent.ub_begin || recent.ub_end <= later.offset)) {
    return false;
  }
  return std::any_of(recent.events.rbegin(), recent.events.rend(), [&](const Event* earlier) {
    return Collide(program_.RegionsOf(*earlier), later);
  });
}

PipeSet ImpliedWaits::Add(const Event& event) {
  if (event.region_count == 0 || program_.core == CoreKind::kCube) return 0;
  const std::span<const Region> regions = program_.RegionsOf(event);
  PipeSet awaited = 0;
  if (event.pipe == Pipe::kScalar) {
    for (int pipe = 1; pipe < kPipeCount; ++pipe) {
      if (trace_.ScalarUnitAwaits(program_.core, static_cast<Pipe>(pipe), event) &&
          Collides(recent_[pipe], regions[0])) {
        awaited |= 1 << pipe;
        recent_[pipe].Clear();
      }
    }
    return awaited;
  }
  auto& [events, ub_begin, ub_end] = recent_[static_cast<int>(event.pipe)];
  if (event.opcode == Opcode::kVector && trace_.auto_sync && !trace_.vectors_in_order &&
      !events.empty() && Reads(regions, program_.RegionsOf(*events.back())[0])) {
    awaited = SetOf(Pipe::kVector);
  }
  if (events.size() == 2 * depth_) {
    events.erase(events.begin(), events.end() - std::ssize(events) / 2);
  }
  events.push_back(&event);
  for (const Region& region : regions) {
    if (region.space != Space::kUb) continue;
    ub_begin = std::min(ub_begin, region.offset);
    ub_end = std::max(ub_end, region.end());
  }
  return awaited;
}

}  // namespace tilebench::detail
