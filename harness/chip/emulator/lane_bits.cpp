// The vector instructions that write or read one bit per lane.
#include <algorithm>
#include <cstring>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/detail/lane_overlap.h"
#include "tilebench/chip/emulator/vector.h"

namespace tilebench {
namespace {

// A double does not hold every 64-bit integer. So these become their order: -1, 0 or 1, against 0.
void OrderIntegers(const LaneWalk& walk, const VectorOperand& a, const OperandOrScalar& b,
                   int64_t first, int64_t count, double* lefts, double* rights) {
  for (int64_t i = 0; i < count; ++i) {
    int64_t left = 0;
    int64_t right = 0;
    std::memcpy(&left, walk.At(a, first + i), sizeof left);
    std::memcpy(&right, walk.At(b, first + i), sizeof right);
    lefts[i] = int{IsLess(a.dtype, right, left)} - int{IsLess(a.dtype, left, right)};
    rights[i] = 0;
  }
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
  void Assign(const std::vector<uint8_t>& bits) const { std::memcpy(data(), bits.data(), bytes_); }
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
  std::vector<uint8_t> bits(walk.repeats() * walk.per_repeat() / 8);
  walk.ForEachBatch([&](int64_t first, int64_t count) {
    double lefts[kBatchLength];
    double rights[kBatchLength];
    if (a.dtype == DType::kInt64 || a.dtype == DType::kUint64) {
      OrderIntegers(walk, a, b, first, count, lefts, rights);
    } else {
      walk.Read({a}, a.dtype, first, count, lefts);
      walk.Read(b, a.dtype, first, count, rights);
    }
    for (uint64_t i = 0; i < count; ++i) {
      bits[(first + i) / 8] |= int{Holds(relation, lefts[i], rights[i])} << (first + i) % 8;
    }
  });
  result.Assign(bits);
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
  walk.ForEachRun([&](int64_t first, int64_t count) {
    // The bits may start again with each repeat.
    for (int64_t index = first; index < first + count;) {
      const int64_t end = std::min(first + count, RoundUp(index + 1, walk.per_repeat()));
      select({walk.At(d, index), walk.At(a, index),
              static_cast<const std::byte*>(walk.At(b, index)), b.operand ? size : 0, bits.data(),
              bits.FirstBit(index), end - index});
      index = end;
    }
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
