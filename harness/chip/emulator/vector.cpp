#include "tilebench/chip/emulator/vector.h"

#include <algorithm>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/detail/lane_overlap.h"
#include "tilebench/chip/emulator/detail/packed_run.h"
#include "tilebench/tensor/convert.h"

namespace tilebench {
namespace {

inline VectorCost CostOf(const Elementwise& operation) {
  if (operation.op == VectorOp::kCopy) return VectorCost::kMove;
  if (operation.op == VectorOp::kDiv) return VectorCost::kDivide;
  if (operation.op >= VectorOp::kMulAddDst && !operation.scalar) return VectorCost::kMultiplyAdd;
  if (operation.op == VectorOp::kCast || operation.to != operation.from) return VectorCost::kCast;
  const bool is_math = operation.op == VectorOp::kExp || operation.op == VectorOp::kLn ||
                       operation.op == VectorOp::kSqrt;
  return is_math ? VectorCost::kMath : VectorCost::kSimple;
}

inline Dataflow DataflowOf(const Elementwise& operation, VectorCost cost) {
  if (operation.op == VectorOp::kCopy) return Dataflow::kInOrder;
  // These are how a kernel clears garbage bits.
  if (operation.op == VectorOp::kAnd || operation.op == VectorOp::kOr) return Dataflow::kUnknown;
  return tilebench::DataflowOf(cost);
}

uint8_t TraitsOf(const Elementwise& operation, const Program& program) {
  const bool inverts = operation.op == VectorOp::kRsqrt || operation.op == VectorOp::kReciprocal;
  return inverts && program.architecture().vector.approximates_reciprocals ? Event::kApproximate
                                                                           : 0;
}

Access AccessOfDestination(const Elementwise& operation) {
  return ReadsDestination(operation.op) ? Access::kUpdate : Access::kWrite;
}

// Whether each repeat may take the last one's result as its second source.
bool MayAccumulate(const Elementwise& operation) {
  using enum VectorOp;
  const VectorOp op = operation.op;
  return op == kAdd || op == kSub || op == kMul || op == kMax || op == kMin || op == kAddRelu ||
         op == kSubRelu;
}

// False, having done nothing, if the call is no PackedRun. `b` may be null.
[[gnu::always_inline]] inline bool ApplyToRun(Program& program, const Site& site,
                                              const Elementwise& operation, const Lanes& lanes,
                                              const VectorOperand& d, const VectorOperand& a,
                                              const VectorOperand* b) {
  if (!PackedRun::Fits(program, lanes) || !PackedRun::Fits(d) || !PackedRun::Fits(a)) return false;
  const PackedRun run(lanes, std::max(SizeOf(d.dtype), SizeOf(a.dtype)));
  if (!run.CoincideOrLieApart(d, a)) return false;
  if (b != nullptr && !(PackedRun::Fits(*b) && run.CoincideOrLieApart(d, *b))) return false;
  const Access access = AccessOfDestination(operation);
  Event* event = b == nullptr
                     ? program.IssueRows(site, {run.Of(d, access), run.Of(a, Access::kRead)})
                     : program.IssueRows(site, {run.Of(d, access), run.Of(a, Access::kRead),
                                                run.Of(*b, Access::kRead)});
  if (event == nullptr) return false;
  const VectorCost cost = CostOf(operation);
  DescribeVector(*event, cost, DataflowOf(operation, cost), TraitsOf(operation, program),
                 run.per_repeat(), run.repeats());
  if (program.computes()) {
    std::byte* const ub = program.Bytes({.space = Space::kUb});
    Compute(operation, ub + d.address.offset, ub + a.address.offset,
            b == nullptr ? nullptr : ub + b->address.offset, run.end());
  }
  return true;
}

[[gnu::noinline]] void ApplyToLanes(const Site& site, const Elementwise& operation,
                                    const Lanes& lanes, const VectorOperand& d,
                                    const VectorOperand& a, const std::optional<VectorOperand>& b) {
  LaneWalk walk(site, lanes, std::max(SizeOf(d.dtype), SizeOf(a.dtype)));
  walk.Use(d, AccessOfDestination(operation));
  walk.Use(a, Access::kRead);
  if (b) walk.Use(*b, Access::kRead);
  walk.SetDataflow(DataflowOf(operation, CostOf(operation)));
  walk.SetTraits(TraitsOf(operation, walk.program()));
  const bool computes = walk.Issue(CostOf(operation));
  if (!walk.issued()) return;
  const bool shares_a = CheckLaneOverlap(walk, d, a);
  if (b) CheckLaneOverlap(walk, d, *b, MayAccumulate(operation));
  if (!computes) return;
  walk.Note<effect::Computed>(operation, d, a, b);

  // A repeat is read before it is written, which a result wider than its source relies on.
  std::vector<std::byte> copy;
  walk.ForEachRun([&](int64_t index, int64_t count) {
    const std::byte* first = walk.At(a, index);
    if (shares_a && SizeOf(d.dtype) > SizeOf(a.dtype)) {
      copy.assign(first, first + count * SizeOf(a.dtype));
      first = copy.data();
    }
    Compute(operation, walk.At(d, index), first, b ? walk.At(*b, index) : nullptr, count);
  });
}

}  // namespace

void Apply(const Site& site, Elementwise operation, const Lanes& lanes, const VectorOperand& d,
           const VectorOperand& a, const std::optional<VectorOperand>& b) {
  Program& program = Program::Current();
  operation.to = d.dtype;
  operation.from = a.dtype;
  operation.saturates = program.modes().saturates;
  if (!ApplyToRun(program, site, operation, lanes, d, a, b ? &*b : nullptr)) {
    ApplyToLanes(site, operation, lanes, d, a, b);
  }
}

void ConvertNibbles(const Site& site, Rounding rounding, const Lanes& lanes,
                    const VectorOperand& nibbles, Access access, const VectorOperand& halves) {
  LaneWalk walk(site, lanes, SizeOf(halves.dtype));
  const bool packs = access == Access::kWrite;
  const bool is_packed = nibbles.repeat_stride == VectorOperand::kPacked;
  const int64_t row_bytes = walk.per_repeat() / 2;
  const int64_t pitch = is_packed ? row_bytes : nibbles.repeat_stride * kBlockBytes;
  if (walk.end() % 2 != 0) {
    walk.program().Fault(FindingKind::kIllegalInstruction, site,
                         "two 4-bit integers share a byte, so their number must be even");
  }
  if (!packs) walk.Use(halves, Access::kWrite);
  walk.Use({nibbles.address, access,
            is_packed ? Extent{CeilDiv(walk.end(), 2)} : Extent{row_bytes, walk.repeats(), pitch}});
  if (packs) walk.Use(halves, Access::kRead);
  if (!walk.Issue(VectorCost::kMove)) return;
  auto* bytes = reinterpret_cast<uint8_t*>(walk.program().Bytes(nibbles.address));
  walk.ForEachLane([&](int64_t index) {
    uint8_t& byte = bytes[index / walk.per_repeat() * pitch + index % walk.per_repeat() / 2];
    const int shift = index % 2 * 4;
    std::byte* element = walk.At(halves, index);
    if (!packs) return Store(((byte >> shift & 0xF) ^ 8) - 8, halves.dtype, element);
    const double whole = RoundTo(Load(halves.dtype, element), DType::kInt8, rounding);
    byte = (byte & ~(0xF << shift)) | (static_cast<int>(std::clamp(whole, -8.0, 7.0)) & 0xF)
                                          << shift;
  });
}

void Broadcast(const Site& site, Pattern value, const Lanes& lanes, const VectorOperand& d) {
  LaneWalk walk(site, lanes, value.bytes);
  walk.Use(d, Access::kWrite);
  if (!walk.Issue(VectorCost::kFill)) return;
  walk.Note<effect::Generated>(d, value);
  walk.ForEachRun([&](int64_t index, int64_t count) {
    RepeatPattern(value, walk.At(d, index), count * value.bytes);
  });
}

void Enumerate(const Site& site, Pattern first, const Lanes& lanes, const VectorOperand& d) {
  LaneWalk walk(site, lanes, SizeOf(d.dtype));
  walk.Use(d, Access::kWrite);
  if (!walk.Issue(VectorCost::kSimple)) return;
  const double start = Load(d.dtype, &first.bits);
  walk.Note<effect::Generated>(d, std::nullopt, start);
  walk.ForEachLane([&](int64_t index) {
    if (IsFloat(d.dtype)) return Store(start + index, d.dtype, walk.At(d, index));
    const auto wrapped = static_cast<int64_t>(first.bits + index);
    FromIntegers(&wrapped, 1, d.dtype, walk.At(d, index));
  });
}

}  // namespace tilebench
