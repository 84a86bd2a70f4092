#include "tilebench/chip/shadow/detail/scalar_origins.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace tilebench::shadow {
namespace {

uint64_t KeyOf(double value) {
  return std::isnan(value) ? UINT64_MAX : std::bit_cast<uint64_t>(value);
}

std::pair<uint64_t, StepId> OrderOf(const ScalarOrigin& origin) {
  return {origin.key, origin.step};
}

// What a vector instruction or a store was given, as bits.
std::optional<uint64_t> ScalarOf(const Step& step) {
  if (const auto* written = std::get_if<Step::Written>(&step.what)) {
    uint64_t bits = 0;
    std::memcpy(&bits, written->bytes, std::min<size_t>(step.regions[0].bytes(), sizeof bits));
    return bits;
  }
  if (const auto* computed = step.EffectAs<effect::Computed>()) {
    return KeyOf(computed->operation.scalar.value_or(0));
  }
  if (const auto* generated = step.EffectAs<effect::Generated>()) {
    return generated->value.value_or(Pattern()).bits;
  }
  if (const auto* evaluated = step.EffectAs<effect::Evaluated>()) {
    return evaluated->a.scalar.bits ^ evaluated->b.scalar.bits;
  }
  if (const auto* compared = step.EffectAs<effect::Compared>()) return compared->b.scalar.bits;
  if (const auto* selected = step.EffectAs<effect::Selected>()) return selected->b.scalar.bits;
  return {};
}

}  // namespace

Operation OperationOf(const Step& step, const Step::Arithmetic& arithmetic) {
  using enum VectorOp;
  constexpr VectorOp kOps[] = {kAdd, kSub, kMul, kDiv, kNeg, kAbs, kSqrt, kCast, kCast};
  const DType dtype = arithmetic.operation->dtype;
  return {.kind = Operation::Kind::kElementwise,
          .line = step.line,
          .to = dtype,
          .op = kOps[static_cast<int>(arithmetic.operation->kind)],
          .from = DType::kFloat64,
          .rounding = IsFloat(dtype) ? Rounding::kNearestEven : Rounding::kTrunc};
}

const ScalarOrigins::Index& ScalarOrigins::IndexOf(uint32_t program) {
  const auto [entry, is_new] = indices_.try_emplace(program);
  if (!is_new) return entry->second;
  std::vector<ScalarOrigin>& origins = entry->second.origins;
  for (const Step* step : tape_.StepsOf(program)) {
    if (step->previous == kNoStep) entry->second.first_of_line[step->line] = step;
    const auto add = [&](double value, DType dtype) {
      origins.push_back({KeyOf(value), step->id, dtype});
    };
    if (const auto* loaded = std::get_if<Step::Loaded>(&step->what)) {
      using enum DType;
      for (const DType dtype :
           {kInt8, kUint8, kInt16, kInt32, kInt64, kFloat16, kBfloat16, kFloat32}) {
        if (SizeOf(dtype) == step->regions[0].row_bytes) add(Load(dtype, &loaded->bits), dtype);
      }
    } else if (const auto* arithmetic = std::get_if<Step::Arithmetic>(&step->what)) {
      const Operation operation = OperationOf(*step, *arithmetic);
      if (arithmetic->a.born == 0 && arithmetic->b.born == 0) continue;
      const double result = Rounded(operation, arithmetic->a.value, arithmetic->b.value);
      const bool only_passes_it_on =
          arithmetic->operation->kind == ScalarArithmetic::Kind::kConvert &&
          IsFloat(operation.to) && result == arithmetic->a.value;
      if (!only_passes_it_on) add(result, operation.to);
    } else if (const auto* reduced = std::get_if<Step::ReducedValue>(&step->what)) {
      add(reduced->value, DType::kFloat64);
    }
  }
  std::ranges::stable_sort(origins, {}, OrderOf);
  return entry->second;
}

std::optional<ScalarOrigin> ScalarOrigins::Find(const Step& user, const ScalarOperand& operand,
                                                DType dtype) {
  if (operand.born == 0) return {};
  const Index& index = IndexOf(user.program);
  const auto last_before = [&](StepId step) -> std::optional<ScalarOrigin> {
    const uint64_t key = KeyOf(operand.value);
    auto next = std::ranges::lower_bound(index.origins, std::pair(key, step), {}, OrderOf);
    while (next != index.origins.begin() && (--next)->key == key) {
      if (IsFloat(next->dtype) == IsFloat(dtype)) return *next;
    }
    return {};
  };
  // Data now and then holds a constant's value. But the line had that before any data did.
  const Step& first = *index.first_of_line.at(user.line);
  if (ScalarOf(user) && ScalarOf(user) == ScalarOf(first) && !last_before(first.id)) return {};
  const std::vector<const Step*>& steps = tape_.StepsOf(user.program);
  return last_before(operand.born < steps.size() ? std::min(user.id, steps[operand.born]->id)
                                                 : user.id);
}

}  // namespace tilebench::shadow
