#include "tilebench/commands/explain/measures.h"

#include <algorithm>

#include "tilebench/chip/timing/roofline.h"
#include "tilebench/times/analysis/statistics.h"

namespace tilebench {

std::vector<BufferUse> BufferUses(const Trace& trace, const Device& device) {
  std::vector<BufferUse> uses;
  for (int index = 0; index < kSpaceCount; ++index) {
    BufferUse use = {.space = static_cast<Space>(index)};
    if (IsGlobal(use.space)) continue;
    use.capacity = device.capacity(use.space);
    for (const ProgramTrace& program : trace.programs) {
      use.bytes = std::max(use.bytes, program.peak_bytes[index]);
    }
    for (const Allocation& tensor : trace.allocations) {
      if (use.space == Space::kPrivate && tensor.home == Space::kResident) {
        use.bytes += tensor.bytes;
      }
    }
    if (use.bytes > 0) uses.push_back(use);
  }
  return uses;
}

std::vector<Move> MovesOf(const Traffic& traffic, const Device& device) {
  const auto name = [&](int index) {
    const auto space = static_cast<Space>(index);
    if (space == Space::kResident) return "resident tensors";
    return space == Space::kGm && device.is_dsp() ? MainMemoryName(device) : Name(space);
  };
  std::vector<Move> moves;
  for (int from = 0; from < kSpaceCount; ++from) {
    for (int to = 0; to < kSpaceCount; ++to) {
      const int64_t bytes = traffic.moved[from][to];
      if (bytes > 0) moves.push_back({name(from), name(to), bytes});
    }
  }
  return moves;
}

Balance BalanceOf(const CoreTimes& times) {
  if (times.finish_us.empty()) return {};
  const auto [first_us, last_us] = std::ranges::minmax(times.finish_us);
  return {first_us, SampleMean(times.finish_us), last_us};
}

}  // namespace tilebench
