#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {

void Mask::Set(const Site& site, int64_t element_bytes) const {
  Program& program = Program::Current();
  const bool counts = RegistersOf(program).mask.counts;
  // Callers may give one word for wide elements, which need no more.
  if (bits_ != nullptr) return WriteMask(element_bytes <= 2 && !counts ? bits_[1] : 0, bits_[0]);
  const auto length = static_cast<int64_t>(length_);
  program.RequireRange(site, "the mask", length, 0, UINT32_MAX);
  if (counts) return WriteMask(0, length);
  if (length > std::max<int64_t>(kRepeatBytes / element_bytes, 1)) {
    program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                   fmt::format("the mask is {}, but a repeat has {} lanes, and a chip works on no "
                               "more; give more repeats, or use the form with a count",
                               length, kRepeatBytes / element_bytes));
  }
  WriteMask(LeadingBits(length - 64), LeadingBits(length));
}

void WriteMask(uint64_t high, uint64_t low) {
  MaskRegister& mask = RegistersOf().mask;
  mask.bits = {low, high};
  mask.spoiled_by = nullptr;
}

void SpoilMask(const Site& site) {
  Program& program = Program::Current();
  if (!program.architecture().vector.count_sets_mask) return;
  RegistersOf(program).mask.spoiled_by = site.call;
}

int64_t& KeptCount() { return RegistersOf().kept_count; }

Lanes MaskedLanes(const Site& site, int64_t repeats) {
  Program& program = Program::Current();
  const MaskRegister& mask = RegistersOf(program).mask;
  if (mask.spoiled_by != nullptr) {
    program.Report(FindingKind::kRegisterState, Severity::kWarning, site,
                   fmt::format("takes its lanes from the mask register, which on a chip holds "
                               "whatever {} left in it; call SetVectorMask first",
                               mask.spoiled_by));
  }
  if (!mask.counts) {
    return {.repeats = std::max<int64_t>(repeats, 0), .mask = {mask.bits[0], mask.bits[1]}};
  }
  if (mask.bits[0] > UINT32_MAX) {
    program.Fail(FindingKind::kRegisterState, site,
                 "the mask register is in counter mode, but holds a bit for each lane, which a "
                 "chip takes for a huge count; call SetVectorMask<T, MaskMode::COUNTER>");
  }
  return {.count = mask.bits[0]};
}

Lanes CountedLanes(int64_t count) {
  Program& program = Program::Current();
  if (program.architecture().vector.count_sets_mask) {
    RegistersOf(program).mask = {.spoiled_by = nullptr};
  }
  return {count};
}

Lanes CountedLanes(const Site& site, int64_t count, bool sets_mask) {
  if (sets_mask || !Program::Current().architecture().vector.count_sets_mask) {
    return CountedLanes(count);
  }
  return MaskedLanes(site, 1);
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

void SetMaskCount() {
  lowering::MaskRegister& mask = lowering::RegistersOf().mask;
  mask.counts = true;
  mask.counts_since = tilebench::CallSite("SetMaskCount");
}
void SetMaskNorm() { lowering::RegistersOf().mask.counts = false; }
void ResetMask() { lowering::WriteMask(~0ULL, ~0ULL); }

}  // namespace AscendC
