#pragma once

#include <algorithm>
#include <bit>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/vector.h"

namespace tilebench {

// A mask has 128 bits, so bytes fill only half of a repeat.
inline int64_t LanesPerRepeat(int64_t widest) {
  return std::min<int64_t>(kRepeatBytes >> std::countr_zero<uint64_t>(widest), 128);
}

// Of an instruction whose regions hold its lanes and no others, unless it says otherwise.
constexpr Dataflow DataflowOf(VectorCost cost) {
  if (cost == VectorCost::kCast || IsReduction(cost)) return Dataflow::kScaled;
  const bool moves = cost == VectorCost::kMove || cost >= VectorCost::kGather;
  return moves ? Dataflow::kUnknown : Dataflow::kInOrder;
}

inline void DescribeVector(Event& event, VectorCost cost, Dataflow dataflow, uint8_t traits,
                           int64_t per_repeat, int64_t repeats) {
  event.opcode = Opcode::kVector;
  event.pipe = Pipe::kVector;
  event.variant = static_cast<uint8_t>(cost);
  event.traits = traits;
  event.element_bytes = kRepeatBytes >> std::countr_zero<uint64_t>(per_repeat);
  event.id = static_cast<uint16_t>(dataflow);
  event.m = repeats;
  event.n = 1;
}

// Most vector calls name their lanes by a count, in operands whose elements lie end to end. That is
// one run of bytes in each, which needs no LaneWalk. What is traced is the same either way.
class PackedRun {
 public:
  static bool Fits(const Program& program, const Lanes& lanes) {
    return lanes.count && *lanes.count > 0 && *lanes.count <= INT32_MAX &&
           program.core() == CoreKind::kVector;
  }
  static bool Fits(const VectorOperand& operand) {
    return operand.block_stride == 1 && operand.repeat_stride == VectorOperand::kPacked &&
           operand.address.space == Space::kUb;
  }

  // `widest` is as for a LaneWalk.
  PackedRun(const Lanes& lanes, int64_t widest)
      : count_(*lanes.count), per_repeat_(LanesPerRepeat(widest)) {}

  [[nodiscard]] int64_t end() const { return count_; }
  [[nodiscard]] int64_t per_repeat() const { return per_repeat_; }
  [[nodiscard]] int64_t repeats() const {
    return (count_ + per_repeat_ - 1) >> std::countr_zero<uint64_t>(per_repeat_);
  }
  [[nodiscard]] OperandRow Of(const VectorOperand& operand, Access access) const {
    return {operand.address, access, count_ * SizeOf(operand.dtype)};
  }
  // Whether no rule on overlap can object to the two, if they begin on blocks.
  [[nodiscard]] bool CoincideOrLieApart(const VectorOperand& d, const VectorOperand& source) const {
    const int64_t distance = source.address.offset - d.address.offset;
    if (distance == 0) return SizeOf(d.dtype) == SizeOf(source.dtype);
    return distance >= count_ * SizeOf(d.dtype) || -distance >= count_ * SizeOf(source.dtype);
  }

 private:
  int64_t count_;
  int64_t per_repeat_;
};

}  // namespace tilebench
