#include "tilebench/toolkit/ascendc/basic/vector/elementwise.h"

#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

bool IsShift(VectorOp op) {
  return op >= VectorOp::kShiftLeft && op <= VectorOp::kShiftRightRounded;
}

double DequantizationScale(const Site& site) {
  Program& program = Program::Current();
  const std::optional<double> scale = RegistersOf(program).dequantization_scale;
  if (!scale && program.architecture().vector.scale_starts_unset) {
    program.Fault(FindingKind::kRegisterState, site,
                  "a cast from int32 to float16 multiplies by a scale, which no SetDeqScale has "
                  "set; a chip uses what an earlier kernel left");
  }
  return scale.value_or(1);
}

}  // namespace

void IssueElementwise(const Site& site, const CallName& call, const Elementwise& operation,
                      const Lanes& lanes, const VectorOperand& d, const VectorOperand& a,
                      const std::optional<VectorOperand>& b) {
  Program& program = Program::Current();
  const Architecture& chip = program.architecture();
  const bool is_bitwise = operation.op == VectorOp::kAnd || operation.op == VectorOp::kOr;
  if (is_bitwise && b && lanes.count && chip.vector.bitwise_lanes_are_16_bit) {
    const auto as_halves = [](VectorOperand operand) {
      operand.dtype = DType::kUint16;
      return operand;
    };
    RequireCall(site, call, DType::kUint16);
    return Apply(site, operation, lanes, as_halves(d), as_halves(a), as_halves(*b));
  }
  RequireCall(site, call, a.dtype, d.dtype);
  if (IsShift(operation.op) && chip.Find("Shift.past_the_width") == nullptr) {
    program.RequireRange(site, "the shift", static_cast<int64_t>(operation.scalar.value_or(0)), 0,
                         SizeOf(a.dtype) * 8);
  }
  Apply(site, operation, lanes, d, a, b);
}

void IssueCast(const Site& site, AscendC::RoundMode mode, const Lanes& lanes,
               const VectorOperand& d, ElementType to, const VectorOperand& a, ElementType from) {
  constexpr CallName kByMode[] = {"Cast.NONE",  "Cast.RINT",  "Cast.FLOOR", "Cast.CEIL",
                                  "Cast.ROUND", "Cast.TRUNC", "Cast.ODD"};
  Program::Current().RequireRange(site, "the round mode", static_cast<int>(mode), 0,
                                  std::ssize(kByMode) - 1);
  RequireCall(site, kByMode[static_cast<int>(mode)], from, to);
  if (to == ElementType::Int4()) {
    ConvertNibbles(site, RoundingOf(mode), lanes, d, Access::kWrite, a);
  } else if (from == ElementType::Int4()) {
    ConvertNibbles(site, RoundingOf(mode), lanes, a, Access::kRead, d);
  } else if (from == DType::kInt32 && to == DType::kFloat16) {
    Apply(site, {.op = VectorOp::kMul, .scalar = DequantizationScale(site)}, lanes, d, a);
  } else {
    Apply(site, {.op = VectorOp::kCast, .rounding = RoundingOf(mode)}, lanes, d, a);
  }
}

void SetDequantizationScale(float scale) {
  RequireCall(CallSite("SetDeqScale"), "SetDeqScale");
  RegistersOf().dequantization_scale = scale;
}

}  // namespace tilebench::ascendc::detail
