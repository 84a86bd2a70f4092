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

PipeSet ImpliedWaits::Add(const Event& event) {
  if (event.region_count == 0 || program_.core == CoreKind::kCube) return 0;
  const std::span<const Region> regions = program_.RegionsOf(event);
  PipeSet awaited = 0;
  if (event.pipe == Pipe::kScalar) {
    for (int pipe = 1; pipe < kPipeCount; ++pipe) {
      std::vector<const Event*>& recent = recent_[pipe];
      const auto collides = [&](const Event* earlier) {
        return Collide(program_.RegionsOf(*earlier), regions[0]);
      };
      if (trace_.ScalarUnitAwaits(program_.core, static_cast<Pipe>(pipe), event) &&
          std::any_of(recent.rbegin(), recent.rend(), collides)) {
        awaited |= 1 << pipe;
        recent.clear();
      }
    }
    return awaited;
  }
  std::vector<const Event*>& recent = recent_[static_cast<int>(event.pipe)];
  if (event.opcode == Opcode::kVector && trace_.auto_sync && !trace_.vectors_in_order &&
      !recent.empty() && Reads(regions, program_.RegionsOf(*recent.back())[0])) {
    awaited = 1 << static_cast<int>(Pipe::kVector);
  }
  if (recent.size() == 2 * depth_) {
    recent.erase(recent.begin(), recent.end() - std::ssize(recent) / 2);
  }
  recent.push_back(&event);
  return awaited;
}

}  // namespace tilebench::detail
