// The part of Program that traces what the scalar unit does: single accesses, and the kernel's own
// arithmetic.
#include <algorithm>
#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"

namespace tilebench {

double Program::WeighScalarWork() {
  const auto& weights = device().timing->scalar.op_cycles;
  double cycles = 0;
#pragma GCC unroll 8
  for (int op = 0; op < kScalarOpCount; ++op) {
    const auto count = static_cast<int64_t>(state_.counts[op]);
    if (count == 0) continue;
    cycles += weights[op] * static_cast<double>(count);
    state_.counts[op] = 0;
  }
  return cycles;
}

void Program::IssueScalarWork(double cycles, const Site& next) {
  const Site& at = state_.work != nullptr && state_.work->line != 0 ? *state_.work : next;
  events_->push_back(
      {.scalar_cycles = static_cast<float>(cycles), .site = {"scalar code", at.file, at.line}});
  AfterEvent();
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

  Event event{.element_bytes = access.alignment,
              .m = static_cast<uint32_t>(CeilDiv(bytes, kWordBytes)),
              .site = access.site};
  const Space space = Check(element, event);
  ScalarRuns::Step step{access.origin, RegionOf(element), event.m,
                        WeighScalarWork() + std::exchange(spent_cycles_, 0)};
  step.element.space = space;
  state_.work = nullptr;
  if (!scalar_runs_.Continue(step)) {
    event.traits = access.traits;
    event.scalar_cycles = static_cast<float>(step.cycles);
    event.region_list = is_global || address.peer != 0 ? RegionList::kOuter : RegionList::kLocal;
    LargeVector<Region>& regions = RegionsIn(event.region_list);
    event.first_region = regions.size();
    event.region_count = 1;
    regions.push_back(step.element);
    events_->push_back(event);
    if (AfterEvent()) scalar_runs_.Open(step);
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
