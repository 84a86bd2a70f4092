#include "tilebench/toolkit/ascendc/basic/vector/reduce.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"

namespace tilebench::ascendc::detail {
namespace {

CallName CallOf(const Reduction& reduction) {
  using enum Reduction::Group;
  const bool sums = reduction.op == VectorOp::kAdd;
  if (reduction.group == kPair) return "ReducePairElem";
  if (reduction.group == kBlock) return "ReduceDataBlock";
  if (reduction.group == kAll) return sums ? CallName("ReduceSum") : CallName("ReduceMax");
  return sums ? CallName("ReduceRepeat.SUM") : CallName("ReduceRepeat.MAX");
}

void RequireOrder(const Site& site, Reduction::Output output) {
  constexpr CallName kOrders[] = {"ReduceRepeat.MAX", "ReduceRepeat.INDEX_VALUE",
                                  "ReduceRepeat.ONLY_VALUE", "ReduceRepeat.ONLY_INDEX"};
  RequireCall(site, kOrders[static_cast<int>(output) % std::size(kOrders)]);
}

// One repeat's results are stored together, so the destination is aligned to their size.
void CheckAlignment(const Site& site, const Reduction& reduction, const Address& d, int64_t size) {
  using enum Reduction::Output;
  int64_t alignment = reduction.output == kValue ? size : reduction.output == kIndex ? 4 : 2 * size;
  if (reduction.group == Reduction::Group::kPair) alignment = kBlockBytes;
  if (reduction.group == Reduction::Group::kBlock) alignment = std::min(8 * size, kBlockBytes);
  if (d.offset % alignment == 0 || d.offset < 0) return;
  Program::Current().Fault(FindingKind::kMisaligned, site,
                           fmt::format("writes UB at offset {}, which is not a multiple of {} "
                                       "bytes; a chip stops with an address error",
                                       d.offset, alignment));
}

// Garbage in the work tensor, around the block that holds the result.
void UseWork(const Site& site, const Address& work, int64_t bytes, const Address& result) {
  const int64_t kept = RoundDown(result.offset, kBlockBytes) - work.offset;
  const int64_t after = std::max<int64_t>(kept + kBlockBytes, 0);
  if (kept > 0) LeaveGarbage(site, work, std::min(kept, bytes));
  if (after < bytes) LeaveGarbage(site, work + after, bytes - after);
}

}  // namespace

void ReduceGroups(const Site& site, const Reduction& reduction, const Lanes& lanes,
                  const Address& d, const VectorOperand& a) {
  Program& program = Program::Current();
  RequireCall(site, CallOf(reduction), a.dtype);
  if (reduction.group == Reduction::Group::kRepeat && reduction.op != VectorOp::kAdd) {
    RequireOrder(site, reduction.output);
  }
  program.RequireRange(site, "the number of repeats", lanes.repeats, 0, UINT8_MAX);
  CheckAlignment(site, reduction, d, SizeOf(a.dtype));
  RegistersOf(program).reduced_dtype = a.dtype;
  Reduce(site, reduction, lanes, d, a);
}

void ReduceAll(const Site& site, AscendC::ReduceType type, bool with_index, const Lanes& lanes,
               const Address& d, const VectorOperand& a, const Address& work) {
  using enum AscendC::ReduceOrder;
  Program& program = Program::Current();
  const Architecture::Vector& chip = program.architecture().vector;
  const bool sums = type == AscendC::ReduceType::SUM;
  Reduction reduction =
      ReductionOf(type, Reduction::Group::kAll, with_index ? ORDER_VALUE_INDEX : ORDER_ONLY_VALUE);
  reduction.repeats_in_turn = sums && lanes.count && chip.sums_repeats_in_turn;
  RequireCall(site, CallOf(reduction), a.dtype);
  const int64_t size = SizeOf(a.dtype);
  const int64_t repeats = lanes.count ? CeilDiv(*lanes.count * size, kRepeatBytes) : lanes.repeats;
  if (with_index && size == 2 && repeats * kRepeatBytes / size > UINT16_MAX + 1) {
    program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                   "the index has the 16 bits of a value, so on a chip one past 65535 wraps");
  }
  RegistersOf(program).reduced_dtype = a.dtype;
  Reduce(site, reduction, lanes, d, a);
  if (!chip.reductions_use_work) return;
  if (!reduction.repeats_in_turn) {
    // A sum for each repeat, or an extreme and its index.
    UseWork(site, work, repeats * size * (sums ? 1 : 2), d);
    SpoilMask(site);
  }
  // On such a chip it is the scalar unit that stores the result.
  const TimingConstants::Scalar& scalar = program.device().timing->scalar;
  OrderPipes(site, {PIPE_V, PIPE_S});
  program.Spend(scalar.local_access_cycles + scalar.local_write_cycles);
  OrderPipes(site, {PIPE_S, PIPE_V});
  OrderPipes(site, {PIPE_S, PIPE_MTE3});
}

double ReducedValue(const Site& site, int64_t* index) {
  Program& program = Program::Current();
  if (!program.computes()) program.DemandData();
  OrderPipes(site, {PIPE_V, PIPE_S});
  if (Recorder* recorder = program.recorder()) recorder->OnReducedValue(program, site);
  if (index != nullptr) *index = program.registers().reduced_index;
  return program.registers().reduced_value;
}

}  // namespace tilebench::ascendc::detail

int64_t AscendC::GetAccVal() {
  const double sum = lowering::ReducedValue(tilebench::CallSite("GetAccVal"));
  int64_t bits = 0;
  tilebench::Store(sum, lowering::RegistersOf().reduced_dtype, reinterpret_cast<std::byte*>(&bits));
  return bits;
}
