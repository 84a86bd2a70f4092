// The part of Program that traces what the scalar unit does: single accesses, and the kernel's own
// arithmetic.
#include <algorithm>
#include <numeric>
#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"

namespace tilebench {

double Program::TakeScalarCycles() {
  const auto& weights = device().timing->scalar.op_cycles;
  const double cycles = std::inner_product(weights.begin(), weights.end(), state_.counts, 0.0);
  std::ranges::fill(state_.counts, 0);
  return cycles;
}

void Program::IssueScalarWork(double cycles, const Site& next) {
  const Site& at = state_.work != nullptr && state_.work->line != 0 ? *state_.work : next;
  Record({.scalar_cycles = static_cast<float>(cycles), .site = {"scalar code", at.file, at.line}});
}

std::byte* Program::AccessScalar(const ScalarAccess& access, const Operand& element) {
  constexpr int64_t kWordBytes = 8;  // the widest load or store
  // A kernel that polls for another's store must let it run.
  constexpr int kLoadsPerTurn = 1024;

  const Address& address = element.address;
  const int64_t bytes = element.extent.row_bytes;
  const bool is_global = IsGlobal(address.space);
  const bool reads = element.access != Access::kWrite;
  if (!is_global && core() != CoreKind::kDsp) {
    RequireSpace(access.site, "the tensor", address, {Space::kGm, Space::kUb});
  }
  if (is_global && reads && ++global_loads_ % kLoadsPerTurn == 0) Yield();

  Event event{.traits = access.traits,
              .element_bytes = access.alignment,
              .m = static_cast<uint32_t>(CeilDiv(bytes, kWordBytes)),
              .site = access.site};
  const ScalarRuns::Step step{access.origin, CheckedRegion(element, event), event.m,
                              TakeScalarCycles() + std::exchange(spent_cycles_, 0)};
  state_.work = nullptr;
  if (!scalar_runs_.Continue(step)) {
    event.scalar_cycles = static_cast<float>(step.cycles);
    event.first_region = trace_.regions.size();
    event.region_count = 1;
    trace_.regions.push_back(step.element);
    if (Record(event)) scalar_runs_.Open(step);
  }
  StopIfOvertaken();
  if (recorder() != nullptr) recorder()->OnScalarAccess(*this, access.site, element);

  if (computes()) return Bytes(address);
  if (!reads) {
    discarded_.resize(std::max<size_t>(discarded_.size(), bytes));
    return discarded_.data();
  }
  // Only what the host wrote, such as the tiling, is there in a timing-only launch.
  if (!is_global || arena().IsConcealed(address.offset)) DemandData();
  return Bytes(address);
}

}  // namespace tilebench
