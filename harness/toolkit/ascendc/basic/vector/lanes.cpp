#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

#include <algorithm>

#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {

void Mask::Set(const Site& site, int64_t element_bytes) const {
  Program& program = Program::Current();
  Registers& registers = RegistersOf(program);
  uint64_t(&mask)[2] = registers.mask;
  if (bits_ != nullptr) {
    // Callers may give one word for wide elements, which need no more.
    mask[0] = bits_[0];
    mask[1] = element_bytes <= 2 && !registers.mask_counts ? bits_[1] : 0;
  } else if (registers.mask_counts) {
    mask[0] = length_;
  } else {
    program.RequireRange(site, "the mask", static_cast<int64_t>(length_), 0, 128);
    mask[0] = LeadingBits(static_cast<int64_t>(length_));
    mask[1] = LeadingBits(static_cast<int64_t>(length_) - 64);
  }
}

int64_t& KeptCount() { return RegistersOf().kept_count; }

Lanes MaskedLanes(int64_t repeats) {
  const Registers& registers = RegistersOf();
  if (registers.mask_counts) return {.count = registers.mask[0]};
  return {.repeats = std::max<int64_t>(repeats, 0), .mask = {registers.mask[0], registers.mask[1]}};
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

void SetMaskCount() { lowering::RegistersOf().mask_counts = true; }
void SetMaskNorm() { lowering::RegistersOf().mask_counts = false; }
void ResetMask() { std::ranges::fill(lowering::RegistersOf().mask, ~0ULL); }

}  // namespace AscendC
