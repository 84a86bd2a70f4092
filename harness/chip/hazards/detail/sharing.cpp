#include "tilebench/chip/hazards/detail/sharing.h"

#include <atomic>

#include "tilebench/base/parallel.h"

namespace tilebench::hazards {

Sharing::Sharing(const Trace& trace) : trace_(&trace) {
  std::vector<std::atomic<bool>> written(trace.allocations.size());
  std::atomic<bool> shares_ub = false;
  const auto raise = [](std::atomic<bool>& flag) {
    if (!flag) flag = true;  // a store would take the cache line from every other thread
  };
  ParallelFor(std::ssize(trace.programs), [&](int64_t program) {
    for (const Region& region : trace.programs[program].outer_regions) {
      if (region.access == Access::kRead) continue;
      if (IsGlobal(region.space)) raise(written[trace.AllocationAt(region.offset)]);
      if (region.peer != 0) raise(shares_ub);
    }
  });
  for (size_t i = 0; i < written.size(); ++i) {
    constant_.push_back(!written[i] && trace.allocations[i].filled());
  }
  shares_ub_ = shares_ub && trace.kind == LaunchKind::kMix;
}

int Sharing::MemoryOf(int program, const Region& region) const {
  if (IsGlobal(region.space)) {
    const int allocation = trace_->AllocationAt(region.offset);
    return constant_[allocation] ? kNone : allocation;
  }
  if (!shares_ub_ || region.space != Space::kUb) return kNone;
  // A block's vector programs follow its cube program, so `peer` counts on from there.
  return std::ssize(constant_) + program + region.peer;
}

int Sharing::memory_count() const {
  return std::ssize(constant_) + (shares_ub_ ? std::ssize(trace_->programs) : 0);
}

}  // namespace tilebench::hazards
