#pragma once

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

#include "tilebench/chip/emulator/detail/double_arithmetic.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/chip/emulator/vector.h"

namespace tilebench {

// The one mechanism behind every masked, repeated and strided vector instruction: it traces the
// bytes that the lanes cover, and then visits them. Lane l of repeat r has index r * lanes + l.
class LaneWalk {
 public:
  // `widest` is the size of the instruction's widest element. The site must outlive the walk.
  LaneWalk(const Site& site, const Lanes& lanes, int64_t widest);

  [[nodiscard]] Program& program() const { return program_; }
  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] int64_t per_repeat() const { return per_repeat_; }
  [[nodiscard]] int64_t repeats() const { return repeats_; }
  // Whether Issue has traced the instruction, be the launch timing-only or not.
  [[nodiscard]] bool issued() const { return issued_; }
  // One past the index of the last lane.
  [[nodiscard]] int64_t end() const { return end_; }

  // Name the operands, the destination first; then Issue.
  void Use(const VectorOperand& operand, Access access);
  void Use(const Operand& operand);
  // For the trace, where the cost's own dataflow is not the instruction's.
  void SetDataflow(Dataflow dataflow) { dataflow_ = dataflow; }
  void SetTraits(uint8_t traits) { traits_ = traits; }
  // With `passes`, each repeat takes that many times as long.
  bool Issue(VectorCost cost, int passes = 1);

  // As the function of that name, for an effect whose first field is the lanes.
  template <typename Kind, typename... Fields>
  void Note(Fields&&... fields) const {
    if (program_.recorder() == nullptr) return;
    tilebench::Note<Kind>(program_, effect::Walk{lanes_, per_repeat_},
                          std::forward<Fields>(fields)...);
  }

  // Calls visit(index, count) for each run of active lanes that is contiguous in every operand.
  template <typename Visit>
  void ForEachRun(const Visit& visit) const {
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
  // ForEachRun, with runs cut at each multiple of `unit`.
  template <typename Visit>
  void ForEachPiece(int64_t unit, const Visit& visit) const {
    ForEachRun([&](int64_t index, int64_t count) {
      for (int64_t length = index == 0 ? unit : unit - index % unit; count > 0; length = unit) {
        visit(index, std::min(length, count));
        index += length;
        count -= length;
      }
    });
  }
  template <typename Visit>
  void ForEachLane(Visit visit) const {
    ForEachRun([&](int64_t first, int64_t count) {
      for (int64_t index = first; index < first + count; ++index) visit(index);
    });
  }

  // Widens part of a run. `dtype` is that of the source, be it an operand or a scalar.
  void Read(const OperandOrScalar& source, DType dtype, int64_t index, int64_t count,
            double* values) const;
  // Offsets in UB: of a lane, and a bound on the operand's end.
  [[nodiscard]] int64_t OffsetOf(const VectorOperand& operand, int64_t index) const {
    if (IsPacked(operand)) return operand.address.offset + index * SizeOf(operand.dtype);
    const int64_t repeat = index >> std::countr_zero<uint64_t>(per_repeat_);
    const int64_t within = (index & (per_repeat_ - 1)) * SizeOf(operand.dtype);
    return operand.address.offset + repeat * RepeatPitch(operand) +
           within / kBlockBytes * operand.block_stride * kBlockBytes + within % kBlockBytes;
  }
  [[nodiscard]] int64_t EndOf(const VectorOperand& operand) const;
  // Bytes from one repeat to the next, and from a repeat's start to the end of its last lane.
  [[nodiscard]] int64_t RepeatPitch(const VectorOperand& operand) const {
    return operand.repeat_stride == VectorOperand::kPacked ? per_repeat_ * SizeOf(operand.dtype)
                                                           : operand.repeat_stride * kBlockBytes;
  }
  [[nodiscard]] int64_t RepeatSpan(const VectorOperand& operand) const;

  [[nodiscard]] std::byte* At(const VectorOperand& operand, int64_t index) const {
    return program_.Bytes(operand.address) + (OffsetOf(operand, index) - operand.address.offset);
  }
  [[nodiscard]] const void* At(const OperandOrScalar& source, int64_t index) const {
    return source.operand ? static_cast<const void*>(At(*source.operand, index))
                          : &source.scalar.bits;
  }

 private:
  [[nodiscard]] bool IsActive(int64_t index) const {
    const int64_t lane = index & (per_repeat_ - 1);
    return lanes_.count || (lanes_.mask[lane / 64] >> lane % 64 & 1) != 0;
  }
  [[nodiscard]] bool IsPacked(const VectorOperand& operand) const {
    return operand.block_stride == 1 && RepeatPitch(operand) == per_repeat_ * SizeOf(operand.dtype);
  }
  void UseStrided(const VectorOperand& operand, Access access);
  [[nodiscard]] Dataflow DataflowFor(VectorCost cost) const;
  void Cover(const VectorOperand& operand, Access access, int64_t first_repeat, int64_t repeats,
             int64_t first_lane, int64_t end_lane);

  Program& program_;
  const Site& site_;
  Lanes lanes_;
  int64_t per_repeat_;  // a power of two
  int64_t repeats_;
  int64_t first_lane_ = 0;  // the span of the mask
  int64_t end_lane_;
  int64_t end_ = 0;
  bool is_solid_ = true;             // the mask has no holes in that span
  int64_t longest_run_ = INT64_MAX;  // runs end at multiples of this power of two
  boost::container::small_vector<Operand, 6> operands_;
  bool is_exact_ = true;  // each operand is one region, which holds its active lanes and no other
  std::optional<Dataflow> dataflow_;
  uint8_t traits_ = 0;
  bool issued_ = false;
};

}  // namespace tilebench
