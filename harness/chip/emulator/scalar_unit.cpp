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

[[gnu::noinline]] double Program::TakeScalarWork(const Site& next) {
  constexpr double kLongWorkCycles = 20;
  const double cycles = WeighScalarWork();
  if (cycles < kLongWorkCycles || state_.work == nullptr) return cycles;
  IssueScalarWork(cycles, next);
  return 0;
}

[[gnu::noinline]] void Program::IssueScalarWork(double cycles, const Site& next) {
  const Site& at = state_.work != nullptr && state_.work->line != 0 ? *state_.work : next;
  Event& event = writer_.AddEvent();
  event.scalar_cycles = static_cast<float>(cycles);
  event.site = {"scalar code", at.file, at.line};
  ShowDebugger();
}

std::byte* Program::AccessScalar(const ScalarAccess& access, const Operand& element) {
  constexpr int64_t kWordBytes = 8;  // the widest load or store
  // A kernel that polls for another's store must let it run.
  constexpr int kLoadsPerTurn = 1024;
  constexpr size_t kLongestBatch = 4096;  // events, in code that issues no instruction

  const Address& address = element.address;
  const int64_t bytes = element.extent.row_bytes;
  const bool is_global = IsGlobal(address.space);
  const bool reads = element.access != Access::kWrite;
  if (!is_global && core() != CoreKind::kDsp) {
    RequireSpace(access.site, "the tensor", address, {Space::kGm, Space::kUb});
  }
  if (is_global && reads && ++global_loads_ % kLoadsPerTurn == 0) Yield();

  const auto words = static_cast<uint32_t>(CeilDiv(bytes, kWordBytes));
  Space space = address.space;
  if (address.buffer >= 0 || bytes < 0 || !IsPlainlySound(address, bytes, access.alignment)) {
    space = Check(element, {.element_bytes = access.alignment, .site = access.site});
  }
  ScalarRuns::Step step{access.origin, RegionOf(element), words,
                        WeighScalarWork() + std::exchange(spent_cycles_, 0)};
  step.element.space = space;
  state_.work = nullptr;
  if (scalar_runs_.empty() || !scalar_runs_.Continue(step)) {
    const RegionList list =
        is_global || address.peer != 0 ? RegionList::kOuter : RegionList::kLocal;
    Event& event = writer_.AddEvent();
    event.traits = access.traits;
    event.element_bytes = access.alignment;
    event.m = words;
    event.first_region = writer_.regions(list).total();
    event.region_count = 1;
    event.region_list = list;
    event.scalar_cycles = static_cast<float>(step.cycles);
    event.site = access.site;
    (*writer_.regions(list).Add() = RegionOf(element)).space = space;
    if (is_observed_) ShowDebugger();
    const bool ends_batch = writer_.batch_size() > kLongestBatch;
    if (ends_batch) writer_.Complete();
    if (!ends_batch || writer_.KeepWithinBudget()) {
      scalar_runs_.Open(step);
    } else {
      scalar_runs_.CloseAll();
    }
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
