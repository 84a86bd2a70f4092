#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/chip/emulator/copy.h"
#include "tilebench/chip/emulator/elementwise.h"

// The vector core's instructions, on UB. One works through repeats, each of as many lanes as 256
// bytes hold of its widest operand.
namespace tilebench {

struct VectorOperand {
  static constexpr int64_t kPacked = -1;

  Address address;
  DType dtype = DType::kFloat32;
  // In blocks: from one block of a repeat to the next, and from one repeat to the next.
  int64_t block_stride = 1;
  int64_t repeat_stride = kPacked;
};

// The lanes that an instruction works on: the first `count`, or else `mask` in each of `repeats`.
struct Lanes {
  std::optional<int64_t> count = {};
  int64_t repeats = 0;
  uint64_t mask[2] = {};
};

// With operation.scalar, or for an operation of one source, there is no b.
void Apply(const Site& site, Elementwise operation, const Lanes& lanes, const VectorOperand& d,
           const VectorOperand& a, const std::optional<VectorOperand>& b = {});

// Between float16 and signed 4-bit integers, two to a byte, the first in the low bits. `nibbles`
// has the type uint8; `access` says whether it is read or written.
void ConvertNibbles(const Site& site, Rounding rounding, const Lanes& lanes,
                    const VectorOperand& nibbles, Access access, const VectorOperand& halves);

void Broadcast(const Site& site, Pattern value, const Lanes& lanes, const VectorOperand& d);
// first, first + 1, and so on.
void Enumerate(const Site& site, Pattern first, const Lanes& lanes, const VectorOperand& d);

enum class Relation : uint8_t { kLess, kGreater, kEqual, kLessOrEqual, kGreaterOrEqual, kNotEqual };

constexpr bool Holds(Relation relation, double a, double b) {
  using enum Relation;
  if (relation == kLess) return a < b;
  if (relation == kGreater) return a > b;
  if (relation == kLessOrEqual) return a <= b;
  if (relation == kGreaterOrEqual) return a >= b;
  return (a == b) == (relation == kEqual);
}

// A second source that may be one value for every lane.
struct OperandOrScalar {
  std::optional<VectorOperand> operand = {};
  Pattern scalar = {};
};

// One bit per lane: packed in UB, or for one repeat in the core's comparison register.
struct LaneBits {
  std::optional<Address> address = {};
  bool same_each_repeat = false;
};

void CompareLanes(const Site& site, Relation relation, const Lanes& lanes, const LaneBits& d,
                  const VectorOperand& a, const OperandOrScalar& b);
// a where the bit is set, otherwise b.
void SelectLanes(const Site& site, const LaneBits& choice, const Lanes& lanes,
                 const VectorOperand& d, const VectorOperand& a, const OperandOrScalar& b);
// Moves the comparison register to or from UB.
void MoveComparisonBits(const Site& site, const Address& address, Access access);

// Each group of lanes gives one result, summed as a binary tree that rounds at every step.
struct Reduction {
  enum class Group : uint8_t { kPair, kBlock, kRepeat, kAll };
  // What a maximum or minimum writes. An index has the width of a value, or alone 4 bytes.
  enum class Output : uint8_t { kValueThenIndex, kIndexThenValue, kValue, kIndex };

  VectorOp op = VectorOp::kAdd;  // or kMax or kMin
  Group group = Group::kAll;
  Output output = Output::kValue;
  int64_t repeat_stride = 1;     // of the destination, in units of one repeat's results
  bool repeats_in_turn = false;  // a sum of all adds the repeats' sums one by one, not as a tree
};
void Reduce(const Site& site, const Reduction& reduction, const Lanes& lanes, const Address& d,
            const VectorOperand& a);

}  // namespace tilebench
