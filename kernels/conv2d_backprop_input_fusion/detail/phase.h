#pragma once

#include <cstdint>

#include "kernels/conv2d_backprop_input_fusion/detail/geometry.h"

namespace tilebench::conv2d {

// The positions of dx along one axis that are equal modulo the stride. The same evenly spaced taps
// reach all of them, so a phase is an ordinary stride-1 convolution of dy, with no zero inserted:
//
//   dx[first + q * stride] = sum over j < taps of
//                            dy[source + q + j * source_step] * w[last_tap - j * tap_step]
//
// where positions outside dy add nothing.
struct Phase {
  int64_t first = 0;
  int64_t positions = 0;
  int64_t taps = 0;
  int64_t last_tap = 0;
  int64_t tap_step = 1;
  int64_t source = 0;
  int64_t source_step = 1;

  [[nodiscard]] int64_t Tap(int64_t j) const { return last_tap - j * tap_step; }
};

// What is common to an axis's phases.
struct Phases {
  int64_t count = 1;  // those that have a position
  int64_t most_positions = 1;
  int64_t most_taps = 1;
  int64_t tap_step = 1;
  int64_t source_step = 1;
};

int64_t PhaseCount(const Axis& axis);
Phases PhasesOf(const Axis& axis);
// Takes first < PhaseCount(axis).
Phase PhaseOf(const Axis& axis, int64_t first);

// The stretch of dy that some positions of a phase read through some of its taps. Where it reaches
// outside dy, the rest is padding; dy beyond it is cropped.
struct DyWindow {
  Share sources;  // empty if all of it is padding
  int64_t pad_before = 0;
  int64_t pad_after = 0;
};

DyWindow DyWindowOf(const Axis& axis, const Phase& phase, Share positions, Share taps);

}  // namespace tilebench::conv2d
