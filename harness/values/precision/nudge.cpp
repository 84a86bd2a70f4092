#include "tilebench/values/precision/nudge.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace {

// In float32, with each value off by up to `share` of itself. Not defined() for whole numbers.
Tensor Nudged(const Tensor& input, double share, uint64_t stream) {
  Tensor nudged = input.As(DType::kFloat32).Clone();
  float least = HUGE_VALF;
  float greatest = -HUGE_VALF;
  bool all_whole = true;
  for (const float value : nudged.elements<float>()) {
    if (!std::isfinite(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
    all_whole = all_whole && value == std::trunc(value);
  }
  if (all_whole) return {};
  for (float& value : nudged.elements<float>()) {
    if (!std::isfinite(value)) continue;
    const uint64_t random = precision::Scramble(stream << 32 | std::bit_cast<uint32_t>(value));
    const double step = share * 0x1p-63 * static_cast<double>(static_cast<int64_t>(random));
    value = std::clamp(static_cast<float>(value + value * step), least, greatest);
  }
  return nudged;
}

}  // namespace

std::vector<std::vector<Tensor>> NudgedInputs(const std::vector<Tensor>& inputs, DType output) {
  // So far above float32's errors that two inputs' nudges seldom cancel to less than those.
  constexpr double kPastFloat32 = 0x1p-13;
  const bool to_integer = !IsFloat(output) && output != DType::kBool;
  if (!to_integer && SizeOf(output) != 2) return {};

  std::vector<std::vector<Tensor>> sets(to_integer ? 2 : 1, inputs);
  bool any_moved = false;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const DType dtype = inputs[index].dtype();
    if (!inputs[index].defined() || !IsFloat(dtype) || (!to_integer && SizeOf(dtype) > 2)) continue;
    double share =
        to_integer ? kPastFloat32 : precision::UnitRoundoff(FormatOf(dtype).fraction_bits);
    for (std::vector<Tensor>& set : sets) {
      const Tensor nudged = Nudged(inputs[index], share, index);
      if (nudged.defined()) set[index] = nudged;
      any_moved = any_moved || nudged.defined();
      share = -share;
    }
  }
  if (!any_moved) sets.clear();
  return sets;
}

}  // namespace tilebench
