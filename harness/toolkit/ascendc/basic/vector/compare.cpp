#include "tilebench/toolkit/ascendc/basic/vector/compare.h"

#include <fmt/core.h>

#include <cstring>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {

Lanes ComparedLanes(const Site& site, int64_t repeats) {
  Program& program = Program::Current();
  if (!program.architecture().vector.compare_by_repeat || RegistersOf(program).mask.counts) {
    return MaskedLanes(site, repeats);
  }
  return {.repeats = repeats, .mask = {~0ULL, ~0ULL}};
}

void IssueComparison(const Site& site, Relation relation, Lanes lanes, const LaneBits& d,
                     const VectorOperand& a, const OperandOrScalar& b) {
  constexpr CallName kByRelation[] = {"Compare.LT", "Compare.GT", "Compare.EQ",
                                      "Compare.LE", "Compare.GE", "Compare.NE"};
  Program& program = Program::Current();
  const int mode = static_cast<int>(relation);
  program.RequireRange(site, "the comparison mode", mode, 0, std::ssize(kByRelation) - 1);
  RequireCall(site, d.address ? kByRelation[mode] : CallName("Compare.register"), a.dtype);
  const int64_t per_repeat = kRepeatBytes / SizeOf(a.dtype);
  const int64_t tail = lanes.count.value_or(0) % per_repeat;
  if (tail != 0 && program.architecture().vector.compare_by_repeat &&
      !RegistersOf(program).mask.counts) {
    program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                   fmt::format("the count of {} is no multiple of {}. A chip compares whole "
                               "repeats only, and leaves the last {} bits as they were",
                               *lanes.count, per_repeat, tail));
    *lanes.count -= tail;
  }
  CompareLanes(site, relation, lanes, d, a, b);
}

LaneBits PrepareSelection(const Site& site, AscendC::SELMODE mode, const Address& bits,
                          int64_t element_bytes) {
  constexpr int64_t kStagedElements = 32;
  Program& program = Program::Current();
  const bool is_one_mask = mode == AscendC::SELMODE::VSEL_CMPMASK_SPR;
  const int64_t scratch_bytes = program.architecture().vector.select_scratch_bytes;
  // Such a chip's instruction takes the scalar, or the bits' address, from the comparison register,
  // which the call loads from the end of UB between two barriers.
  if (scratch_bytes > 0) {
    if (!is_one_mask) {
      const Address scratch{Space::kUb, program.device().capacity(Space::kUb) - scratch_bytes};
      LeaveGarbage(site, scratch, kStagedElements * element_bytes);
    }
    IssueBarrier(site, PIPE_V);
  }
  return {bits, is_one_mask};
}

void IssueSelection(const Site& site, const LaneBits& choice, const Lanes& lanes,
                    const VectorOperand& d, const VectorOperand& a, const OperandOrScalar& b) {
  RequireCall(site, "Select", a.dtype);
  SelectLanes(site, choice, lanes, d, a, b);
}

Pattern ScalarInComparisonRegister(int64_t bytes) {
  Pattern scalar{.bytes = bytes};
  std::memcpy(&scalar.bits, Program::Current().registers().comparison.data(), bytes);
  return scalar;
}

LaneBits BitsNamedByComparisonRegister() {
  Program& program = Program::Current();
  if (!program.computes()) program.DemandData();
  const auto offset = static_cast<int64_t>(ScalarInComparisonRegister(sizeof(uint32_t)).bits);
  return {Address{Space::kUb, offset}};
}

}  // namespace tilebench::ascendc::detail
