#include "tilebench/chip/emulator/detail/lane_walk.h"

#include <algorithm>
#include <bit>

#include "tilebench/base/arithmetic.h"
#include "tilebench/tensor/convert.h"

namespace tilebench {

LaneWalk::LaneWalk(const Site& site, const Lanes& lanes, int64_t widest)
    : program_(Program::Current()),
      site_(site),
      lanes_(lanes),
      // A mask has 128 bits, so bytes fill only half of a repeat.
      per_repeat_(std::min<int64_t>(kRepeatBytes / widest, 128)),
      repeats_(lanes.repeats),
      end_lane_(per_repeat_) {
  operands_.reserve(4);
  if (lanes.count) {
    program_.RequireRange(site, "the element count", *lanes.count, 0, INT32_MAX);
    repeats_ = CeilDiv(*lanes.count, per_repeat_);
    return;
  }
  const uint64_t low = lanes.mask[0] & (per_repeat_ >= 64 ? ~0ULL : (1ULL << per_repeat_) - 1);
  const uint64_t high = per_repeat_ > 64 ? lanes.mask[1] : 0;
  if ((low | high) == 0) repeats_ = 0;
  first_lane_ = low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high);
  end_lane_ = high != 0 ? 64 + std::bit_width(high) : std::bit_width(low);
  is_solid_ = std::popcount(low) + std::popcount(high) == end_lane_ - first_lane_;
  if (!is_solid_ || end_lane_ - first_lane_ < per_repeat_) longest_run_ = per_repeat_;
  is_exact_ = is_solid_ && first_lane_ == 0;
}

int64_t LaneWalk::end() const {
  return lanes_.count.value_or(repeats_ == 0 ? 0 : (repeats_ - 1) * per_repeat_ + end_lane_);
}

int64_t LaneWalk::RepeatPitch(const VectorOperand& operand) const {
  return operand.repeat_stride == VectorOperand::kPacked ? per_repeat_ * SizeOf(operand.dtype)
                                                         : operand.repeat_stride * kBlockBytes;
}

// An operand begins on a block, so the covered lanes begin with the block of the first.
void LaneWalk::Cover(const VectorOperand& operand, Access access, int64_t first_repeat,
                     int64_t repeats, int64_t first_lane, int64_t end_lane) {
  const int64_t size = SizeOf(operand.dtype);
  const int64_t block_pitch = operand.block_stride * kBlockBytes;
  const int64_t skipped = first_lane * size / kBlockBytes;
  const int64_t bytes = end_lane * size - skipped * kBlockBytes;
  const int64_t pitch = RepeatPitch(operand);
  const Address start = operand.address + (first_repeat * pitch + skipped * block_pitch);
  const Extent extent = operand.block_stride == 1
                            ? Extent{bytes, repeats, pitch}
                            : Extent{std::min(bytes, kBlockBytes), CeilDiv(bytes, kBlockBytes),
                                     block_pitch, repeats, pitch};
  if (!extent.empty()) Use({start, access, extent});
}

void LaneWalk::Use(const VectorOperand& operand, Access access) {
  if (repeats_ == 0) return;
  const int64_t size = SizeOf(operand.dtype);
  const bool is_packed = operand.block_stride == 1 && RepeatPitch(operand) == per_repeat_ * size;
  if (access != Access::kRead && operand.block_stride == 0 &&
      std::min(end(), end_lane_) * size > kBlockBytes) {
    program_.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site_,
                    "the destination's block stride is 0, and what a chip then writes is not "
                    "defined; blocks that follow each other have a stride of 1");
  }
  if (!is_packed) {
    longest_run_ =
        std::min(longest_run_, operand.block_stride == 1 ? per_repeat_ : kBlockBytes / size);
  }
  if (is_packed && end_lane_ - first_lane_ == per_repeat_) {
    return Use({operand.address, access, {end() * size}});
  }
  if (!lanes_.count) return Cover(operand, access, 0, repeats_, first_lane_, end_lane_);
  const int64_t whole = end() / per_repeat_;
  is_exact_ = is_exact_ && (whole == 0 || whole == repeats_);
  Cover(operand, access, 0, whole, 0, per_repeat_);
  Cover(operand, access, whole, 1, 0, end() % per_repeat_);
}

void LaneWalk::Use(const Operand& operand) {
  program_.RequireSpace(site_, "an operand", operand.address, {Space::kUb});
  operands_.push_back(operand);
}

Dataflow LaneWalk::DataflowFor(VectorCost cost) const {
  if (!is_exact_) return Dataflow::kUnknown;
  if (dataflow_) return *dataflow_;
  if (cost == VectorCost::kCast || IsReduction(cost)) return Dataflow::kScaled;
  const bool moves = cost == VectorCost::kMove || cost >= VectorCost::kGather;
  return moves ? Dataflow::kUnknown : Dataflow::kInOrder;
}

bool LaneWalk::Issue(VectorCost cost, int passes) {
  if (!program_.Runs(CoreKind::kVector, site_) || repeats_ == 0) return false;
  issued_ = true;
  return program_.Issue({.opcode = Opcode::kVector,
                         .pipe = Pipe::kVector,
                         .variant = static_cast<uint8_t>(cost),
                         .traits = traits_,
                         .element_bytes = static_cast<uint8_t>(kRepeatBytes / per_repeat_),
                         .id = static_cast<uint16_t>(DataflowFor(cost)),
                         .m = static_cast<uint32_t>(repeats_ * passes),
                         .n = 1,
                         .site = site_},
                        operands_);
}

bool LaneWalk::IsActive(int64_t index) const {
  const int64_t lane = index & (per_repeat_ - 1);
  return lanes_.count || (lanes_.mask[lane / 64] >> lane % 64 & 1) != 0;
}

void LaneWalk::ForEachRun(const std::function<void(int64_t, int64_t)>& visit) const {
  if (longest_run_ == INT64_MAX) return visit(0, end());
  for (int64_t repeat = 0; repeat < repeats_; ++repeat) {
    const int64_t stop = std::min(repeat * per_repeat_ + end_lane_, end());
    for (int64_t index = repeat * per_repeat_ + first_lane_; index < stop;) {
      const int64_t limit = std::min(stop, (index | (longest_run_ - 1)) + 1);
      int64_t next = is_solid_ ? limit : index;
      while (next < limit && IsActive(next)) ++next;
      if (next > index) visit(index, next - index);
      index = std::max(next, index + 1);
    }
  }
}

void LaneWalk::ForEachBatch(const std::function<void(int64_t, int64_t)>& visit) const {
  ForEachRun([&](int64_t index, int64_t count) {
    for (; count > 0; index += kBatchLength, count -= kBatchLength) {
      visit(index, std::min(count, kBatchLength));
    }
  });
}

void LaneWalk::Read(const OperandOrScalar& source, DType dtype, int64_t index, int64_t count,
                    double* values) const {
  if (source.operand) return ToDoubles(dtype, At(*source.operand, index), count, values);
  std::fill_n(values, count, Load(dtype, &source.scalar.bits));
}

int64_t LaneWalk::OffsetOf(const VectorOperand& operand, int64_t index) const {
  const int64_t repeat = index >> std::countr_zero<uint64_t>(per_repeat_);
  const int64_t within = (index & (per_repeat_ - 1)) * SizeOf(operand.dtype);
  return operand.address.offset + repeat * RepeatPitch(operand) +
         within / kBlockBytes * operand.block_stride * kBlockBytes + within % kBlockBytes;
}

int64_t LaneWalk::RepeatSpan(const VectorOperand& operand) const {
  const int64_t last = OffsetOf(operand, std::min(end(), end_lane_) - 1) - operand.address.offset;
  return std::max(last + SizeOf(operand.dtype), operand.block_stride == 0 ? kBlockBytes : 0);
}

int64_t LaneWalk::EndOf(const VectorOperand& operand) const {
  return operand.address.offset + (repeats_ - 1) * RepeatPitch(operand) + RepeatSpan(operand);
}

std::byte* LaneWalk::At(const VectorOperand& operand, int64_t index) const {
  return program_.Bytes(operand.address) + (OffsetOf(operand, index) - operand.address.offset);
}

}  // namespace tilebench
