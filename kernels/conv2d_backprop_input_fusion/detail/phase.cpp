#include "kernels/conv2d_backprop_input_fusion/detail/phase.h"

#include <algorithm>
#include <numeric>

namespace tilebench::conv2d {

int64_t PhaseCount(const Axis& axis) { return std::min(axis.stride, axis.input); }

Phases PhasesOf(const Axis& axis) {
  const int64_t common = std::gcd(axis.stride, axis.dilation);
  return {.count = PhaseCount(axis),
          .most_positions = CeilDiv(axis.input, axis.stride),
          .most_taps = CeilDiv(axis.kernel, axis.stride / common),
          .tap_step = axis.stride / common,
          .source_step = axis.dilation / common};
}

Phase PhaseOf(const Axis& axis, int64_t first) {
  const Phases phases = PhasesOf(axis);
  Phase phase{.first = first,
              .positions = CeilDiv(axis.input - first, axis.stride),
              .tap_step = phases.tap_step,
              .source_step = phases.source_step};
  for (int64_t tap = axis.kernel - 1; tap >= 0 && tap >= axis.kernel - phases.tap_step; --tap) {
    const int64_t distance = first - axis.Target(0, tap);
    if (distance % axis.stride != 0) continue;
    phase.taps = tap / phases.tap_step + 1;
    phase.last_tap = tap;
    phase.source = distance / axis.stride;
    break;
  }
  return phase;
}

DyWindow DyWindowOf(const Axis& axis, const Phase& phase, Share positions, Share taps) {
  const int64_t begin = phase.source + positions.begin + taps.begin * phase.source_step;
  const int64_t end = phase.source + positions.end + (taps.end - 1) * phase.source_step;
  const Share sources{std::clamp<int64_t>(begin, 0, axis.output),
                      std::clamp<int64_t>(end, 0, axis.output)};
  return {sources, sources.begin - begin, end - sources.end};
}

}  // namespace tilebench::conv2d
