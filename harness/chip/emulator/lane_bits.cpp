// The vector instructions that write or read one bit per lane.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/detail/float_arithmetic.h"
#include "tilebench/chip/emulator/detail/lane_overlap.h"
#include "tilebench/chip/emulator/vector.h"

namespace tilebench {
namespace {

constexpr int64_t kWordBits = 64;

// A bit for each of up to 64 lanes.
uint64_t CompareRun(Relation relation, const LaneWalk& walk, const VectorOperand& a,
                    const OperandOrScalar& b, int64_t first, int64_t count) {
  const std::byte* lefts = walk.At(a, first);
  const void* rights = walk.At(b, first);
  if (FitsFloats(a.dtype)) {
    return CompareFloats(relation, a.dtype, lefts, b.operand ? rights : nullptr,
                         static_cast<float>(Load(a.dtype, &b.scalar.bits)), count);
  }
  double left[kWordBits];
  double right[kWordBits];
  if (a.dtype == DType::kInt64 || a.dtype == DType::kUint64) {
    // A double does not hold them all. So these become their order: -1, 0 or 1, against 0.
    for (int64_t i = 0; i < count; ++i) {
      int64_t x = 0;
      int64_t y = 0;
      std::memcpy(&x, walk.At(a, first + i), sizeof x);
      std::memcpy(&y, walk.At(b, first + i), sizeof y);
      left[i] = int{IsLess(a.dtype, y, x)} - int{IsLess(a.dtype, x, y)};
      right[i] = 0;
    }
  } else {
    walk.Read({a}, a.dtype, first, count, left);
    walk.Read(b, a.dtype, first, count, right);
  }
  uint64_t bits = 0;
  for (int64_t i = 0; i < count; ++i) bits |= uint64_t{Holds(relation, left[i], right[i])} << i;
  return bits;
}

struct Selection {
  std::byte* to;
  const std::byte* if_set;
  const std::byte* if_clear;
  int64_t clear_step;  // bytes; 0 repeats one value
  const uint8_t* bits;
  int64_t first_bit;
  int64_t count;
};

template <int kBytes>
void SelectRun(Selection run) {
  for (int64_t i = 0; i < run.count; ++i) {
    const uint64_t bit = run.first_bit + i;
    const std::byte* sources[] = {run.if_clear + i * run.clear_step, run.if_set + i * kBytes};
    std::memmove(run.to + i * kBytes, sources[run.bits[bit / 8] >> bit % 8 & 1], kBytes);
  }
}

class BitOperand {
 public:
  BitOperand(LaneWalk& walk, const LaneBits& bits, Access access)
      : walk_(walk),
        address_(bits.address),
        count_(bits.same_each_repeat || !bits.address ? std::min(walk.per_repeat(), walk.end())
                                                      : walk.end()) {
    // The hardware writes whole repeats of bits.
    const int64_t covered = access == Access::kRead ? count_ : RoundUp(count_, walk.per_repeat());
    bytes_ = CeilDiv(covered, 8);
    if (address_) walk.Use({*address_, access, {bytes_}});
  }

  // The bits of a run that begins at lane `index` start at this one.
  [[nodiscard]] int64_t FirstBit(int64_t index) const {
    return index % RoundUp(count_, walk_.per_repeat());
  }
  void Assign(const void* bits) const { std::memcpy(data(), bits, bytes_); }
  [[nodiscard]] uint8_t* data() const {
    Program& program = walk_.program();
    return address_ ? reinterpret_cast<uint8_t*>(program.Bytes(*address_))
                    : program.registers().comparison.data();
  }

 private:
  const LaneWalk& walk_;
  std::optional<Address> address_;
  int64_t count_;
  int64_t bytes_;
};

}  // namespace

void CompareLanes(const Site& site, Relation relation, const Lanes& lanes, const LaneBits& d,
                  const VectorOperand& a, const OperandOrScalar& b) {
  LaneWalk walk(site, lanes, SizeOf(a.dtype));
  const BitOperand result(walk, d, Access::kWrite);
  walk.Use(a, Access::kRead);
  if (b.operand) walk.Use(*b.operand, Access::kRead);
  walk.SetDataflow(SizeOf(a.dtype) > 1 ? Dataflow::kToBits : Dataflow::kUnknown);
  if (!d.address) walk.program().registers().comparison_is_set = true;
  if (d.address) CheckBitsOverlap(walk, *d.address, a);
  if (d.address && b.operand) CheckBitsOverlap(walk, *d.address, *b.operand);
  if (!walk.Issue(VectorCost::kSimple)) return;
  walk.Note<effect::Compared>(relation, d, a, b);
  boost::container::small_vector<uint64_t, 64> words(
      CeilDiv(walk.repeats() * walk.per_repeat(), kWordBits));
  walk.ForEachPiece(kWordBits, [&](int64_t first, int64_t count) {
    words[first / kWordBits] |= CompareRun(relation, walk, a, b, first, count) << first % kWordBits;
  });
  result.Assign(words.data());
}

void SelectLanes(const Site& site, const LaneBits& choice, const Lanes& lanes,
                 const VectorOperand& d, const VectorOperand& a, const OperandOrScalar& b) {
  LaneWalk walk(site, lanes, SizeOf(a.dtype));
  walk.Use(d, Access::kWrite);
  walk.Use(a, Access::kRead);
  if (b.operand) walk.Use(*b.operand, Access::kRead);
  const BitOperand bits(walk, choice, Access::kRead);
  const int64_t size = SizeOf(d.dtype);
  const bool has_bit_per_lane = choice.address && !choice.same_each_repeat && size > 1;
  walk.SetDataflow(has_bit_per_lane ? Dataflow::kByBits : Dataflow::kUnknown);
  CheckLaneOverlap(walk, d, a);
  if (b.operand) CheckLaneOverlap(walk, d, *b.operand);
  if (!choice.address && !walk.program().registers().comparison_is_set && walk.repeats() > 0) {
    walk.program().Fault(FindingKind::kRegisterState, site,
                         "reads the comparison register, which no Compare or SetCmpMask has set; "
                         "on a chip it holds what an earlier kernel left");
  }
  if (!walk.Issue(VectorCost::kSimple)) return;
  walk.Note<effect::Selected>(choice, d, a, b);
  const auto select = size == 1   ? SelectRun<1>
                      : size == 2 ? SelectRun<2>
                      : size == 4 ? SelectRun<4>
                                  : SelectRun<8>;
  // The bits may start again with each repeat.
  walk.ForEachPiece(walk.per_repeat(), [&](int64_t first, int64_t count) {
    select({walk.At(d, first), walk.At(a, first), static_cast<const std::byte*>(walk.At(b, first)),
            b.operand ? size : 0, bits.data(), bits.FirstBit(first), count});
  });
}

void MoveComparisonBits(const Site& site, const Address& address, Access access) {
  LaneWalk walk(site, {.count = 1}, 1);
  auto& bits = walk.program().registers().comparison;
  walk.Use({address, access, {static_cast<int64_t>(bits.size())}});
  if (access == Access::kRead) walk.program().registers().comparison_is_set = true;
  if (!walk.Issue(VectorCost::kMove)) return;
  walk.Note<effect::ComparisonMoved>();
  auto* memory = reinterpret_cast<uint8_t*>(walk.program().Bytes(address));
  const bool loads = access == Access::kRead;
  std::memcpy(loads ? bits.data() : memory, loads ? memory : bits.data(), bits.size());
}

}  // namespace tilebench
