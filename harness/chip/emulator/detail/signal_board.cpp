#include "tilebench/chip/emulator/detail/signal_board.h"

#include <fmt/core.h>

#include <algorithm>

namespace tilebench {
namespace {

bool IsLaunchWide(Scope scope) { return scope == Scope::kSameKind || scope == Scope::kAll; }

}  // namespace

void SignalBoard::Post(const ProgramTrace& sender, CrossFlag flag) {
  std::vector<int>& counts = sent_[flag];
  counts.resize(trace_.programs.size());
  ++counts[&sender - trace_.programs.data()];
}

const ProgramTrace* SignalBoard::FirstMissing(const ProgramTrace& waiter, CrossFlag flag,
                                              int count) const {
  const auto counts = sent_.find(flag);
  if (flag.scope == Scope::kMailbox) {
    return counts != sent_.end() && std::ranges::max(counts->second) >= count ? nullptr : &waiter;
  }
  const size_t per_block = trace_.programs.size() / trace_.block_dim;
  const size_t begin = IsLaunchWide(flag.scope) ? 0 : waiter.block * per_block;
  const size_t end = IsLaunchWide(flag.scope) ? trace_.programs.size() : begin + per_block;
  for (size_t index = begin; index < end; ++index) {
    const ProgramTrace& sender = trace_.programs[index];
    if (!MustSignal(sender, waiter, flag.scope)) continue;
    if (counts == sent_.end() || counts->second[index] < count) return &sender;
  }
  return nullptr;
}

std::string SignalBoard::ExplainWait(const ProgramTrace& waiter, CrossFlag flag, int count) const {
  if (flag.scope == Scope::kMailbox) return "waits for a signal that no running block sends";
  if (IsLaunchWide(flag.scope) && trace_.block_dim > trace_.cores) {
    return fmt::format(
        "waits for all {} blocks, but only {} fit the chip at once, so the rest never start; lower "
        "block_dim",
        trace_.block_dim, trace_.cores);
  }
  return fmt::format("waits for signal {} of cross-core flag {}, which the {} never sends", count,
                     flag.id, Describe(*FirstMissing(waiter, flag, count)));
}

}  // namespace tilebench
