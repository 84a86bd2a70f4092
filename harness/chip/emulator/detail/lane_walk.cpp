#include "tilebench/chip/emulator/detail/lane_walk.h"

#include <algorithm>
#include <bit>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/detail/packed_run.h"
#include "tilebench/tensor/convert.h"

namespace tilebench {

LaneWalk::LaneWalk(const Site& site, const Lanes& lanes, int64_t widest)
    : program_(Program::Current()),
      site_(site),
      lanes_(lanes),
      per_repeat_(LanesPerRepeat(widest)),
      repeats_(lanes.repeats),
      end_lane_(per_repeat_) {
  if (lanes.count) {
    program_.RequireRange(site, "the element count", *lanes.count, 0, INT32_MAX);
    end_ = *lanes.count;
    repeats_ = (end_ + per_repeat_ - 1) >> std::countr_zero<uint64_t>(per_repeat_);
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
  if (repeats_ != 0) end_ = (repeats_ - 1) * per_repeat_ + end_lane_;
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
  if (!IsPacked(operand) || end_lane_ - first_lane_ != per_repeat_) {
    return UseStrided(operand, access);
  }
  program_.RequireSpace(site_, "an operand", operand.address, {Space::kUb});
  Operand& used = operands_.emplace_back();
  used.address = operand.address;
  used.access = access;
  used.extent.row_bytes = end() * SizeOf(operand.dtype);
}

void LaneWalk::UseStrided(const VectorOperand& operand, Access access) {
  const int64_t size = SizeOf(operand.dtype);
  if (access != Access::kRead && operand.block_stride == 0 &&
      std::min(end(), end_lane_) * size > kBlockBytes) {
    program_.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site_,
                    "the destination's block stride is 0, and what a chip then writes is not "
                    "defined; blocks that follow each other have a stride of 1");
  }
  if (!IsPacked(operand)) {
    longest_run_ =
        std::min(longest_run_, operand.block_stride == 1 ? per_repeat_ : kBlockBytes / size);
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
  return dataflow_.value_or(DataflowOf(cost));
}

bool LaneWalk::Issue(VectorCost cost, int passes) {
  if (!program_.Runs(CoreKind::kVector, site_) || repeats_ == 0) return false;
  issued_ = true;
  Event event{.site = site_};
  DescribeVector(event, cost, DataflowFor(cost), traits_, per_repeat_, repeats_ * passes);
  return program_.Issue(event, std::span(operands_.data(), operands_.size()));
}

void LaneWalk::Read(const OperandOrScalar& source, DType dtype, int64_t index, int64_t count,
                    double* values) const {
  if (source.operand) return ToDoubles(dtype, At(*source.operand, index), count, values);
  std::fill_n(values, count, Load(dtype, &source.scalar.bits));
}

int64_t LaneWalk::RepeatSpan(const VectorOperand& operand) const {
  const int64_t last = OffsetOf(operand, std::min(end(), end_lane_) - 1) - operand.address.offset;
  return std::max(last + SizeOf(operand.dtype), operand.block_stride == 0 ? kBlockBytes : 0);
}

int64_t LaneWalk::EndOf(const VectorOperand& operand) const {
  return operand.address.offset + (repeats_ - 1) * RepeatPitch(operand) + RepeatSpan(operand);
}

}  // namespace tilebench
