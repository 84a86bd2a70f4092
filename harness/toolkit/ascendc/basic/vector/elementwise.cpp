#include "tilebench/toolkit/ascendc/basic/vector/elementwise.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/chip/emulator/cube.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

// Sets of RoundMode, a bit each.
constexpr int kNoMode = 1;
constexpr int kFiveModes = 0b111110;
constexpr int kOddMode = 0b1000000;

struct CastRule {
  DType from;
  DType to;
  int modes;
};

// Architecture 2201, by the vendor's API reference for Cast.
constexpr CastRule kCastRules[] = {
    {DType::kFloat32, DType::kFloat16, kNoMode | kFiveModes | kOddMode},
    {DType::kFloat32, DType::kBfloat16, kFiveModes},
    {DType::kFloat32, DType::kFloat32, kFiveModes},
    {DType::kFloat32, DType::kInt16, kFiveModes},
    {DType::kFloat32, DType::kInt32, kFiveModes},
    {DType::kFloat32, DType::kInt64, kFiveModes},
    {DType::kFloat16, DType::kFloat32, kNoMode},
    {DType::kFloat16, DType::kInt8, kNoMode | kFiveModes},
    {DType::kFloat16, DType::kUint8, kNoMode | kFiveModes},
    {DType::kFloat16, DType::kInt16, kFiveModes},
    {DType::kFloat16, DType::kInt32, kFiveModes},
    {DType::kBfloat16, DType::kFloat32, kNoMode},
    {DType::kBfloat16, DType::kInt32, kFiveModes},
    {DType::kInt8, DType::kFloat16, kNoMode},
    {DType::kUint8, DType::kFloat16, kNoMode},
    {DType::kInt16, DType::kFloat16, kNoMode | kFiveModes},
    {DType::kInt16, DType::kFloat32, kNoMode},
    {DType::kInt32, DType::kFloat16, kNoMode | kFiveModes | kOddMode},
    {DType::kInt32, DType::kFloat32, kNoMode | kFiveModes},
    {DType::kInt32, DType::kInt16, kNoMode},
    {DType::kInt32, DType::kInt64, kNoMode},
    {DType::kInt64, DType::kFloat32, kFiveModes},
    {DType::kInt64, DType::kInt32, kNoMode},
};

void CheckCast(Program& program, const Site& site, AscendC::RoundMode mode, DType from, DType to) {
  constexpr const char* kModeNames[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
  const auto* rule = std::ranges::find_if(
      kCastRules, [&](const CastRule& known) { return known.from == from && known.to == to; });
  const bool is_known = rule != std::end(kCastRules);
  // Architecture 3510 adds many pairs, which are all let through.
  if (is_known ? (rule->modes >> static_cast<int>(mode) & 1) != 0
               : program.device().architecture >= kArchitecture950) {
    return;
  }
  program.Fail(FindingKind::kIllegalInstruction, site,
               fmt::format("{} has no cast from {} to {}{}{}", program.device().name, Name(from),
                           Name(to), is_known ? " with CAST_" : "",
                           is_known ? kModeNames[static_cast<int>(mode)] : ""));
}

bool IsBitwise(VectorOp op) {
  return op == VectorOp::kNot || (op >= VectorOp::kAnd && op <= VectorOp::kShiftRightRounded);
}

bool NeedsFloats(VectorOp op) {
  return (op >= VectorOp::kExp && op <= VectorOp::kReciprocal) || op == VectorOp::kLeakyRelu ||
         op >= VectorOp::kMulDstAdd;
}

}  // namespace

void IssueElementwise(const Site& site, const Elementwise& operation, const Lanes& lanes,
                      const VectorOperand& d, const VectorOperand& a,
                      const std::optional<VectorOperand>& b) {
  Program& program = Program::Current();
  const bool lacks_type = a.dtype == DType::kBfloat16 && !program.device().has_vector_bfloat16;
  if (lacks_type || (IsFloat(a.dtype) ? IsBitwise(operation.op) : NeedsFloats(operation.op))) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 fmt::format("{} has no such instruction for {}{}", program.device().name,
                             Name(a.dtype), lacks_type ? "; Cast to float first" : ""));
  }
  Apply(site, operation, lanes, d, a, b);
}

void IssueCheckedCast(const Site& site, AscendC::RoundMode mode, const Lanes& lanes,
                      const VectorOperand& d, const VectorOperand& a) {
  Program& program = Program::Current();
  CheckCast(program, site, mode, a.dtype, d.dtype);
  if (a.dtype == DType::kInt32 && d.dtype == DType::kFloat16) {
    return Apply(site, {.op = VectorOp::kMul, .scalar = RegistersOf(program).dequantization_scale},
                 lanes, d, a);
  }
  Apply(site, {.op = VectorOp::kCast, .rounding = RoundingOf(mode)}, lanes, d, a);
}

void SetDequantizationScale(float scale) { RegistersOf().dequantization_scale = scale; }

}  // namespace tilebench::ascendc::detail
