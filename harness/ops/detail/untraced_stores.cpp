#include "tilebench/ops/detail/untraced_stores.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/tensor/rounding.h"

namespace tilebench {
namespace {

// On each side of an allocation. Two of these, and the padding, fit the arena's narrowest gap.
constexpr int64_t kWatchedBytes = 16 << 10;

int64_t PaddedBytes(const Allocation& allocation) {
  return RoundUp(allocation.bytes, Arena::kAlignment);
}

// Looks at the bytes [begin, end), which are counted from the start of the allocation.
void CheckGuard(const Arena& arena, const Allocation& allocation, int64_t begin, int64_t end,
                std::vector<Finding>& findings) {
  const auto intact = [&](int64_t at) {
    return arena.base()[allocation.offset + at] == std::byte{kPoisonByte};
  };
  while (begin < end && intact(begin)) ++begin;
  while (begin < end && intact(end - 1)) --end;
  if (begin == end) return;
  findings.push_back(
      {FindingKind::kOutOfBounds, Severity::kError,
       fmt::format(
           "a store through a raw pointer changes bytes {} to {} of '{}', which has {} bytes",
           begin, end, allocation.name, allocation.bytes)});
}

// For each allocation, how many bytes the instructions store in it, repeats included.
std::vector<int64_t> TracedStoreBytes(const Arena& arena, std::span<const Trace> traces) {
  std::vector<int64_t> stored(arena.allocations().size());
  for (const Trace& trace : traces) {
    for (const ProgramTrace& program : trace.programs) {
      for (const Region& region : program.outer_regions) {
        if (region.access == Access::kRead || !IsGlobal(region.space)) continue;
        stored[arena.Nearest(region.offset) - arena.allocations().data()] += region.bytes();
      }
    }
  }
  return stored;
}

}  // namespace

void PoisonGuards(const Arena& arena) {
  for (const Allocation& allocation : arena.allocations()) {
    std::byte* const start = arena.base() + allocation.offset;
    std::memset(start - kWatchedBytes, kPoisonByte, kWatchedBytes);
    std::memset(start + allocation.bytes, kPoisonByte,
                PaddedBytes(allocation) - allocation.bytes + kWatchedBytes);
  }
}

void AccountForUntracedStores(const Arena& arena, std::span<Trace> traces) {
  if (traces.empty() || !traces.back().completed) return;
  if (std::ranges::all_of(traces, [](const Trace& trace) { return trace.compiler != 0; })) return;
  const std::vector<int64_t> traced = TracedStoreBytes(arena, traces);
  for (size_t index = 0; index < traced.size(); ++index) {
    const Allocation& allocation = arena.allocations()[index];
    std::vector<Finding>& findings = traces.back().findings;
    CheckGuard(arena, allocation, -kWatchedBytes, 0, findings);
    // A traced copy may have filled out the last block.
    const int64_t end = RoundUp(allocation.bytes, traced[index] > 0 ? kBlockBytes : 1);
    CheckGuard(arena, allocation, end, PaddedBytes(allocation) + kWatchedBytes, findings);

    const int64_t bytes = traces.back().allocations[index].bytes;
    if (allocation.role == Allocation::Role::kInput || traced[index] >= bytes) continue;
    const std::byte* start = arena.base() + allocation.offset;
    const int64_t changed = bytes - std::count(start, start + bytes, std::byte{kPoisonByte});
    if (changed <= traced[index]) continue;
    for (Trace& trace : traces) trace.allocations[index].role = Allocation::Role::kInput;
  }
}

}  // namespace tilebench
