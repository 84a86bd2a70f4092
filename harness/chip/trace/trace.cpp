#include "tilebench/chip/trace/trace.h"

#include <fmt/core.h>

#include <algorithm>

namespace tilebench {

std::string Describe(const ProgramTrace& program) {
  if (program.is_coupled) return fmt::format("core of block {}", program.block);
  return fmt::format("{}{} core of block {}", program.sub_block > 0 ? "second " : "",
                     Name(program.core), program.block);
}

bool MustSignal(const ProgramTrace& sender, const ProgramTrace& waiter, Scope scope) {
  if (scope == Scope::kAll || scope == Scope::kMailbox) return true;
  if (scope == Scope::kSameKind) return sender.core == waiter.core;
  if (sender.block != waiter.block) return false;
  return scope == Scope::kBlock ? sender.core != waiter.core : sender.core == CoreKind::kVector;
}

int Trace::AllocationAt(int64_t offset) const {
  const auto next = std::ranges::upper_bound(allocations, offset, {}, &Allocation::offset);
  return std::max<int>(next - allocations.begin() - 1, 0);
}

}  // namespace tilebench
