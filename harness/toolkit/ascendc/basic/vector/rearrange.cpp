#include "tilebench/toolkit/ascendc/basic/vector/rearrange.h"

#include "tilebench/chip/emulator/program.h"

namespace tilebench::ascendc::detail {

void CopyRepeats(const Site& site, const Lanes& lanes, int64_t repeats, VectorOperand d,
                 VectorOperand a) {
  constexpr int64_t kMaxRepeatStride = 4095;
  Program& program = Program::Current();
  program.RequireRange(site, "dstRepeatSize", d.repeat_stride, 0, kMaxRepeatStride);
  program.RequireRange(site, "srcRepeatSize", a.repeat_stride, 0, kMaxRepeatStride);
  if (!lanes.count) return Apply(site, {}, lanes, d, a);
  const int64_t count = *lanes.count;
  if (count * SizeOf(a.dtype) <= kRepeatBytes) {
    return Apply(site, {},
                 {.repeats = repeats, .mask = {LeadingBits(count), LeadingBits(count - 64)}}, d, a);
  }
  const auto row = [](const VectorOperand& operand, int64_t repeat) {
    return VectorOperand{operand.address + repeat * operand.repeat_stride * kBlockBytes,
                         operand.dtype, operand.block_stride, 8 * operand.block_stride};
  };
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    Apply(site, {}, lanes, row(d, repeat), row(a, repeat));
  }
}

uint8_t BuiltInPattern(const Site& site, int64_t number) {
  constexpr uint8_t kPatterns[] = {0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
  Program::Current().RequireRange(site, "the pattern", number, 1, std::ssize(kPatterns));
  return kPatterns[number - 1];
}

void TransposeImages(const Site& site, const Reshaping& reshaping, const VectorOperand& d,
                     const Address& a, const Address& scratch, int64_t scratch_tiles) {
  const int64_t size = SizeOf(d.dtype);
  const int64_t bytes = reshaping.rows * reshaping.columns * reshaping.matrices * size;
  const NamedBytes destination{"the destination", d.address, bytes};
  const NamedBytes source{"the source", a, bytes};
  const NamedBytes work{"the scratch", scratch,
                        scratch_tiles * kFractalBytes * (size == 1 ? 2 : 1)};
  CheckOverlap(site, destination, source);
  Reshape(site, reshaping, d, a);
  if (reshaping.rows > 1 && reshaping.columns > 1 && CheckOverlap(site, destination, work) &&
      CheckOverlap(site, source, work)) {
    LeaveGarbage(site, scratch, work.bytes);
  }
}

}  // namespace tilebench::ascendc::detail
